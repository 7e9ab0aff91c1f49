/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One CPU's ring of a perf event. One thread reads it, and another may free its room. */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "base/util.h"

struct ring {
	int fd; /* the sampler's; wakes its waiters as the ring fills */
	int cpu;
	struct perf_event_mmap_page *control;
	uint8_t *data;
	size_t size;
	uint64_t position, mark; /* of the next record, and of the end of those to be read */
	struct buffer wrapped;
};

/* Returns 0 or a negative errno value. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* Notes how far the kernel has written. */
void ring_mark(struct ring *ring);

/* Whether, at the mark, a record may not have fitted. */
bool ring_is_nearly_full(const struct ring *ring);

/* The record at a position: in place, or if it wraps, in `scratch`. */
const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
					    struct buffer *scratch);

/* The record at `position`, or NULL at the mark. Add its size to `position` to go on. */
static inline const struct perf_event_header *ring_peek(struct ring *ring)
{
	return ring->position < ring->mark ? ring_record(ring, ring->position, &ring->wrapped)
					   : nullptr;
}

/* Gives the kernel the room up to a position. */
void ring_release(const struct ring *ring, uint64_t position);

/* Records with stack dumps lie too far apart for the CPU to fetch them ahead by itself. */
static inline void ring_prefetch(const struct ring *ring, uint64_t position, size_t size)
{
	size_t at = position & (ring->size - 1);

	prefetch(ring->data + at, MIN(size, ring->size - at));
}
