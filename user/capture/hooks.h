/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The BPF mapping source. */
#pragma once

#include "base/error.h"
#include "base/proc.h"
#include "capture/loss.h"
#include "model/task_event.h"
#include "ring.h"

enum hook_set {
	HOOKS_TRACEPOINT,
	HOOKS_FENTRY
};

struct hooks;

/* Loads a set. `cgroup_fds` has `settings->cgroup_count` entries. */
[[nodiscard]] struct error *hooks_create(enum hook_set set, const struct ring_settings *settings,
					 const int *cgroup_fds, struct hooks **hooks);
void hooks_destroy(struct hooks *hooks);

/* Whether, on this kernel, the set slows down every process that takes its mmap lock. */
bool hooks_are_costly(const struct hooks *hooks);

[[nodiscard]] struct error *hooks_attach(struct hooks *hooks);

/* Ends the flow of events. Another thread may do this while the ring is being drained. */
void hooks_detach(struct hooks *hooks);

/* Makes these processes targets. */
void hooks_follow(struct hooks *hooks, const struct pids *processes);

/* Gives the descriptors of the programs that are attached, and returns how many there are. */
size_t hooks_programs(const struct hooks *hooks, const int **fds);

/* Whether BPF can read files here, and so ids. */
bool hooks_read_ids(const struct hooks *hooks);

/* The program that keeps the samples of targets and drops the others. */
int hooks_filter_fd(const struct hooks *hooks);

/* Signals an edge as the ring fills, and once after hooks_listen() for an urgent record. */
int hooks_fd(const struct hooks *hooks);
void hooks_listen(struct hooks *hooks);
bool hooks_is_listening(const struct hooks *hooks);

/* Passes on the events up to a time. */
uint64_t hooks_drain(struct hooks *hooks, uint64_t until, const struct task_sink *sink);

/* What did not reach the ring since the last call. The caller frees its list of processes. */
struct loss hooks_take_loss(struct hooks *hooks);

/* What other programs need to follow the same targets. */
struct hook_targets {
	const struct ring_settings *settings;
	const struct kernel_facts *kernel;
	const uint64_t *bitmap;
	const int *cgroup_fds;
};

struct hook_targets hooks_targets(const struct hooks *hooks);
