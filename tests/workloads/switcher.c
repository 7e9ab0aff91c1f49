// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Prints the time of a pipe ping-pong as a multiple of the same calls with no context switch. The
 * two take short turns, so the figure stays when the machine's speed changes.
 */
#include <signal.h>
#include <unistd.h>

#include "spin.h"

#define TURNS 101
#define CALLS 200

static double time_calls(int to, int from)
{
	struct timespec start, end;
	char byte = 0;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < CALLS; i++)
		CHECK(write(to, &byte, 1) == 1 && read(from, &byte, 1) == 1);
	clock_gettime(CLOCK_MONOTONIC, &end);
	return 1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec);
}

static int by_value(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

int main(void)
{
	int there[2], back[2], own[2];
	double ratios[TURNS];
	char byte;

	CHECK(!pipe(there) && !pipe(back) && !pipe(own));

	pid_t child = fork();

	CHECK(child >= 0);
	while (!child)
		CHECK(read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1);
	for (int i = 0; i < TURNS; i++)
		ratios[i] = time_calls(there[1], back[0]) / time_calls(own[1], own[0]);
	kill(child, SIGKILL);
	qsort(ratios, TURNS, sizeof(*ratios), by_value);
	printf("%f\n", ratios[TURNS / 2]);
	return 0;
}
