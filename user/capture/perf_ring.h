/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One CPU's ring of a perf event. One thread reads it. */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"

struct ring {
	int fd; /* the sampler's; wakes its waiters as the ring fills */
	int cpu;
	struct perf_event_mmap_page *control;
	uint8_t *data;
	size_t size;
	uint64_t mark;
	struct buffer wrapped;
};

/* Returns 0 or a negative errno value. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* Notes how far the kernel has written. */
void ring_mark(struct ring *ring);

/* Whether, at the mark, a record may not have fitted. */
bool ring_is_nearly_full(const struct ring *ring);

/* Passes on each record up to the mark, in place where it can, and frees its room. */
void ring_read(struct ring *ring, void (*take)(void *context, const struct perf_event_header *),
	       void *context);
