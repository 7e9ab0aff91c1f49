/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The mapping source that needs no BPF: the records that the kernel sends to a perf event. */
#pragma once

#include "perfdata/codec.h"
#include "perfdata/record_queue.h"

/* Set up the codec; the rest starts zeroed. */
struct sideband {
	struct codec codec;
	struct record_queue queue; /* from all CPUs, not yet passed on */
	uint64_t lost;		   /* in all, as far as the rings have told */
	uint64_t ring_time;	   /* of the last record taken from the current ring, or earlier */
	uint64_t lost_since; /* the earliest `ring_time` at a loss; 0 once the owner has seen it */
};

void sideband_free(struct sideband *sideband);

/* Adds the event that makes the kernel send these records. */
void sideband_add_event(struct event_list *list, bool data_mappings, bool follow_children);

/* Takes a record from one of that event's rings. */
void sideband_take(struct sideband *sideband, const struct perf_event_header *record);

/* Notes that the current ring may have lost what came after the last record taken. */
void sideband_note_gap(struct sideband *sideband);

/* Passes on the events up to a time, in the order of their times. */
void sideband_drain(struct sideband *sideband, uint64_t until, const struct task_sink *sink);
