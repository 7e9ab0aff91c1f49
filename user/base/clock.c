// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/clock.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>

#include "base/io.h"

static int64_t namespace_offset;

static void read_offset(void)
{
	AUTO_FREE char *text = read_text("/proc/self/timens_offsets");
	int64_t whole, rest;

	if (text && sscanf(text, "monotonic %" SCNd64 " %" SCNd64, &whole, &rest) == 2)
		namespace_offset = whole * (int64_t)SECOND + rest;
}

uint64_t clock_now(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_offset);
	return clock_read(CLOCK_MONOTONIC) - namespace_offset;
}

int clock_timeout(uint64_t deadline)
{
	uint64_t now = clock_now();

	if (deadline == NEVER)
		return -1;
	return deadline <= now ? 0 : (int)MIN(howmany(deadline - now, MILLISECOND), INT_MAX);
}
