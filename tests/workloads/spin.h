/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Burning a measured amount of CPU time in a function with a known name. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(condition)                                                                           \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			perror(#condition);                                                        \
			exit(1);                                                                   \
		}                                                                                  \
	} while (0)

static inline long cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Such a function calls nothing and uses no global, so its code runs at any address. */
#define DEFINE_HOT(name)                                                                           \
	__attribute__((noinline)) void name(void)                                                  \
	{                                                                                          \
		for (volatile long i = 0; i < 200000; i++)                                         \
			;                                                                          \
	}

static inline __attribute__((always_inline)) void spin(void (*hot)(void), long milliseconds)
{
	/* Under emulation, the same time gives fewer samples. */
	if (getenv("BIDREC_TEST_GUEST")) /* NOLINT: no workload changes its environment */
		milliseconds *= 3;
	for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
		hot();
}
