/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Copies of records, to be taken out in the order of their times. */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"

/* A zeroed one is empty. */
struct record_queue {
	struct buffer records, index;
	bool is_unsorted;
};

void record_queue_free(struct record_queue *queue);

/* Returns the copy, which lasts until the next call. */
struct perf_event_header *record_queue_add(struct record_queue *queue,
					   const struct perf_event_header *record, uint64_t time);

/* Passes on the records up to a time. Those of one time keep their order. */
void record_queue_drain(struct record_queue *queue, uint64_t until,
			void (*take)(void *context, const struct perf_event_header *record),
			void *context);
