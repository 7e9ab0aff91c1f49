/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Moves records from the rings into the output's streams: in the event loop, or with --threads, on
 * a thread for each stream. The loop has seen each record by then, and says which to move. With
 * them a reader gets their process's address space as it was, which it may search with no lock.
 */
#pragma once

#include "capture/perf_ring.h"
#include "model/address_space.h"
#include "output/writer.h"
#include "record/deferred.h"
#include "record/thread_plan.h"

struct readers_settings {
	const struct thread_plan *plan;
	struct stack_context *stacks;
	struct ring *rings;
	size_t ring_count;
	struct writer *writer;
	struct deferred *deferred; /* gets the samples that wait for rules, if any can */
	bool filtered; /* the events are CPU-wide, and only their samples are the targets' */
};

struct readers;

[[nodiscard]] struct error *readers_create(const struct readers_settings *settings,
					   struct readers **readers);
void readers_destroy(struct readers *readers);

/* These take the record at a ring's position. `space` may be NULL. */
void readers_take_sample(struct readers *readers, size_t ring, const struct sample *sample,
			 const struct address_space *space);
void readers_take_record(struct readers *readers, size_t ring,
			 const struct perf_event_header *record);

/* Writes a sample that is in no ring. */
void readers_add_sample(struct readers *readers, const struct sample *sample,
			const struct address_space *space);

/*
 * Has what was taken moved, and its room in the rings freed. Small batches find the CPU's caches
 * cold, so all of it waits until one ring has `least` bytes.
 */
void readers_move(struct readers *readers, size_t least);

/* Has the threads flush their streams. */
void readers_flush(struct readers *readers);

/* Waits for the threads to finish their work, and ends them. */
void readers_stop(struct readers *readers);

/* Counts the losses that no ring has told of, given all that the events and BPF have counted. */
void readers_count_last_losses(struct readers *readers, uint64_t lost, uint64_t lost_waits);

uint64_t readers_samples(const struct readers *readers, size_t event);

/* How often the kernel paused an event for sampling too fast. */
uint64_t readers_throttles(const struct readers *readers);
