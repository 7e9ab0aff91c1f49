/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Merges the rings of samples into a source's task events, by time. Nothing is copied. */
#pragma once

#include "capture/perf_ring.h"
#include "perfdata/codec.h"

struct merge {
	/* Set by the owner; the rest starts zeroed. */
	const struct codec *codec;
	struct ring *rings;
	size_t ring_count;
	struct consumer consumer;
	void (*take_record)(void *context, const struct perf_event_header *other);

	size_t current; /* the ring at whose position the record being passed on is */
	uint64_t *next_times, earliest;
};

void merge_free(struct merge *merge);

/*
 * Starts a round. Choose the time that it ends at first: then every sample that came before one of
 * its events is in a ring by now.
 */
void merge_begin(struct merge *merge);

/* A struct task_sink's function: passes on the samples before an event, and then the event. */
void merge_take(void *merge, const struct task_event *event);

/* Passes on the samples before a time, up to which all events have been taken. */
void merge_advance(struct merge *merge, uint64_t until);
