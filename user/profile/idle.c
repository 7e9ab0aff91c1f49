// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/idle.h"

/* A thread that ran for less than this share of its time is idle. */
#define LEAST_BUSY 0.005

struct thread_times {
	double running, waiting;
};

void idle_free(struct idle *idle)
{
	interner_free(&idle->tids);
	free(idle->times);
}

static struct thread_times *times_of(struct idle *idle, uint32_t tid)
{
	uint32_t number = intern(&idle->tids, &tid, sizeof(tid));

	return number == idle->count ? APPEND(idle->times, idle->count) : &idle->times[number];
}

void idle_count(struct idle *idle, uint32_t tid, double time, bool is_wait)
{
	struct thread_times *times = times_of(idle, tid);

	*(is_wait ? &times->waiting : &times->running) += time;
}

void idle_exclude(struct idle *idle, struct profile *profile)
{
	size_t depth;

	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct thread_times *times =
			times_of(idle, profile_stack(profile, i, &depth)->tid);

		if (times->running < LEAST_BUSY * (times->running + times->waiting))
			profile_drop_stack(profile, i);
	}
}
