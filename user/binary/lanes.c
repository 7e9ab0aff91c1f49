// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/lanes.h"

#include <errno.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/thread.h"

#define MAX_LANES 256
#define MAX_WAITING_IN_LANE 131072
#define LINGER_TIME SECOND

struct lane {
	struct lane *prev, *next;
	struct lanes *lanes;
	uint64_t key;
	struct job *jobs;
	size_t waiting;
	pthread_cond_t filled;
};

struct lanes {
	pthread_mutex_t mutex;
	pthread_cond_t idle;
	struct lane *running;
	size_t lane_count;
	uint64_t unfinished;
	atomic_ullong *progress;
};

struct lanes *lanes_create(atomic_ullong *progress)
{
	struct lanes *lanes = NEW(struct lanes);

	*lanes = (struct lanes){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				 .progress = progress };
	return lanes;
}

static bool wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t time)
{
	uint64_t end = clock_read(CLOCK_MONOTONIC) + time;
	struct timespec deadline = { (time_t)(end / SECOND), (long)(end % SECOND) };

	return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}

/* Returns the next job. If none comes, it frees the lane. */
static struct job *next_job(struct lane *lane, bool did_one)
{
	struct lanes *lanes = lane->lanes;
	LOCKED(&lanes->mutex);

	*lanes->progress += did_one;
	if (did_one && !--lanes->unfinished)
		pthread_cond_broadcast(&lanes->idle);
	while (!lane->jobs && wait_briefly(&lane->filled, &lanes->mutex, LINGER_TIME))
		;

	struct job *job = lane->jobs;

	if (job) {
		DL_DELETE(lane->jobs, job);
		lane->waiting--;
	} else {
		DL_DELETE(lanes->running, lane);
		lanes->lane_count--;
		free(lane);
	}
	return job;
}

static void *run_lane(void *lane)
{
	for (struct job *job = next_job(lane, false); job; job = next_job(lane, true))
		job->run(job);
	return NULL;
}

static struct lane *start_lane(struct lanes *lanes, uint64_t key)
{
	AUTO_FREE struct lane *lane = NEW(struct lane);
	pthread_t thread;

	*lane = (struct lane){ .lanes = lanes, .key = key, .filled = PTHREAD_COND_INITIALIZER };
	if (lanes->lane_count == MAX_LANES || pthread_create(&thread, NULL, run_lane, lane))
		return NULL;
	pthread_detach(thread);
	DL_APPEND(lanes->running, lane);
	lanes->lane_count++;
	return TAKE_PTR(lane);
}

bool lanes_add(struct lanes *lanes, uint64_t key, struct job *job)
{
	LOCKED(&lanes->mutex);
	struct lane *lane;

	DL_SEARCH_SCALAR(lanes->running, lane, key, key);
	lane = lane ?: start_lane(lanes, key);
	if (!lane || lane->waiting == MAX_WAITING_IN_LANE)
		return false;
	DL_APPEND(lane->jobs, job);
	lane->waiting++;
	lanes->unfinished++;
	pthread_cond_signal(&lane->filled);
	return true;
}

uint64_t lanes_wait(struct lanes *lanes, uint64_t patience)
{
	LOCKED(&lanes->mutex);
	while (lanes->unfinished) {
		uint64_t before = *lanes->progress;

		if (!wait_briefly(&lanes->idle, &lanes->mutex, patience) &&
		    before == *lanes->progress)
			break;
	}
	return lanes->unfinished;
}
