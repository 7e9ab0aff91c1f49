/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Takes task events from any source, and writes each once its id is known. */
#pragma once

#include "agent/resolver.h"
#include "model/processes.h"
#include "output/writer.h"

struct tracker_totals {
	uint64_t mappings;
	uint64_t by_outcome[OUTCOME_PENDING]; /* of executable mappings */
	uint64_t lost, skipped;
};

struct tracker {
	struct writer *writer;
	struct resolver *resolver; /* NULL: no ids */
	bool data_mappings;
	bool hides_ids; /* the resolver serves only the unwinder */
	struct processes processes;
	struct tracker_totals totals;
	struct waiting *waiting;
	size_t waiting_count;
	bool some_have_ids; /* of those; the others can wait until the resolver has more to say */
	uint64_t conclusions;
	uint64_t unwritten; /* events that a full backlog refused */
};

void tracker_init(struct tracker *tracker, struct writer *writer, struct resolver *resolver,
		  bool data_mappings);

/* Only when nothing is waiting; see tracker_settle(). */
void tracker_free(struct tracker *tracker);

/* A struct task_sink's function. */
void tracker_take(void *tracker, const struct task_event *event);

bool tracker_wants(const struct tracker *tracker, const struct mapping *mapping);

#define MAX_ORIGINS 2

/* Takes a mapping seen at `event->time`, to be written as of `stamp`. It owns the origins. */
void tracker_add_mapping(struct tracker *tracker, const struct task_event *event, uint64_t stamp,
			 const struct origin origins[MAX_ORIGINS]);

/* From `time` on, samples in a range of a process get no name. */
void tracker_blank(struct tracker *tracker, uint32_t pid, uint64_t start, uint64_t end,
		   uint64_t time);

/*
 * Writes what has become ready, once every event up to `drained` has been taken. Returns when it
 * should be called again, or NEVER.
 */
uint64_t tracker_advance(struct tracker *tracker, uint64_t drained);

/* Waits until all that was taken is written, and returns whether that came before the deadline. */
bool tracker_settle(struct tracker *tracker, uint64_t deadline);

/* The time of the oldest mapping that is not yet written, or NEVER. */
uint64_t tracker_oldest_waiting(const struct tracker *tracker);

/* Writes the threads and mappings of every live target again, as of `time`. */
void tracker_replay(struct tracker *tracker, uint64_t time);
