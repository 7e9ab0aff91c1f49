/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Times are nanoseconds on CLOCK_MONOTONIC, the clock of samples, BPF records and JIT dumps. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND 1000000ULL
#define SECOND (1000 * MILLISECOND)
#define NEVER UINT64_MAX

static inline uint64_t timespec_ns(struct timespec time)
{
	return time.tv_sec * SECOND + time.tv_nsec;
}

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return timespec_ns(time);
}

/* The kernel's own time, even from inside a time namespace. */
uint64_t clock_now(void);

/* A past time on the clock of file times. 0 stands for now. */
static inline uint64_t clock_time_of_day(uint64_t time)
{
	return clock_read(CLOCK_REALTIME) - (time ? clock_now() - time : 0);
}

/* The timeout that makes poll() or epoll_wait() return at a time, which may be NEVER. */
int clock_timeout(uint64_t deadline);

static inline double seconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / (double)SECOND;
}
