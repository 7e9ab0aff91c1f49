/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the threads that only waited, as the spare workers of a pool do. */
#pragma once

#include "profile/profile.h"

/* A zeroed one is empty. */
struct idle {
	struct interner tids;
	struct thread_times *times; /* for each of those; grown by APPEND */
	size_t count;
};

void idle_free(struct idle *idle);
void idle_count(struct idle *idle, uint32_t tid, double time, bool is_wait);

/* Takes the weight off their stacks, which must have their tids. */
void idle_exclude(struct idle *idle, struct profile *profile);
