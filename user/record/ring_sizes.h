/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The sizes of the rings, which count against a limit on locked memory, and of stack dumps. */
#pragma once

#include "model/event.h"

struct ring_sizes {
	size_t samples, sideband; /* on each CPU */
	size_t least_for_samples;
	bool has_dumps;
};

/* `chosen` is 0, or the size that was asked for. */
struct ring_sizes ring_sizes_choose(const struct event_list *events, size_t chosen, int cpus);

/* After how many bytes in a ring of samples its reader is woken. */
size_t ring_sizes_wake(const struct ring_sizes *sizes);

/* How many bytes in one of them are worth moving. */
size_t ring_sizes_batch(const struct ring_sizes *sizes, size_t flush_size);

/* Halves one of the two kinds. False if neither can shrink. */
bool ring_sizes_shrink(struct ring_sizes *sizes, bool has_sideband);

/* Gives the dumps for which no size was chosen the most that loses no samples. */
void ring_sizes_fit_dumps(const struct ring_sizes *sizes, struct event_list *events);
