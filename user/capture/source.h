/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The live mapping source: a BPF hook set, or the kernel's side-band records. */
#pragma once

#include "capture/loss.h"
#include "model/task_event.h"
#include "target/target.h"

#define SIDEBAND_RING_SIZE (2 * MIB)

enum source_kind {
	SOURCE_AUTO,
	SOURCE_TRACEPOINT,
	SOURCE_FENTRY,
	SOURCE_SIDEBAND,
	SOURCE_BPF
};

struct source_settings {
	enum source_kind kind;
	bool read_ids, data_mappings, announce_files;
	size_t ring_size; /* for side-band records */
};

struct source;

/* Starts the first source that works, among those that `kind` allows. */
[[nodiscard]] struct error *source_create(const struct source_settings *settings,
					  struct target *target, struct source **source);
void source_destroy(struct source *source);

const char *source_kind_name(enum source_kind kind);
enum source_kind source_kind(const struct source *source);

/* NULL without BPF. */
const struct hooks *source_hooks(const struct source *source);

/* Why BPF is not in use, if it was tried; or NULL. */
const char *source_why_no_bpf(const struct source *source);

/* Whether ids are read as files are mapped. */
bool source_reads_ids(const struct source *source);

/* Passes on the functions of BPF programs, the source's own among them. */
void source_describe(const struct source *source, const struct task_sink *sink);

/* The program that keeps only the targets' samples, or -1. */
int source_filter_fd(const struct source *source);

[[nodiscard]] struct error *source_watch(struct source *source, int epoll_fd);

/* What has been lost since the last call. Call it before each drain, and free its processes. */
struct loss source_take_loss(struct source *source);

/* Passes on the events up to a time that came before that call, and returns how far it got. */
uint64_t source_drain(struct source *source, uint64_t until, const struct task_sink *sink);

/* Starts to take the source out of the kernel. What it has already seen can still be drained. */
void source_stop(struct source *source);

/*
 * Call after each drain, saying whether it led to work on files. Returns how soon the next drain
 * should come, even if the source does not ask for it.
 */
uint64_t source_rest(struct source *source, bool found_work);
