// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/workqueue.h"

#include <errno.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/thread.h"

#define MAX_QUEUES 256
#define MAX_WAITING_IN_QUEUE 131072
#define LINGER_TIME SECOND

struct queue {
	struct queue *prev, *next;
	struct workqueue *workqueue;
	uint64_t key;
	struct job *jobs;
	size_t waiting;
	pthread_cond_t filled;
};

struct workqueue {
	pthread_mutex_t mutex;
	pthread_cond_t idle;
	struct queue *running;
	size_t queue_count;
	uint64_t unfinished;
};

struct workqueue *workqueue_create(void)
{
	struct workqueue *workqueue = NEW(struct workqueue);

	*workqueue = (struct workqueue){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	return workqueue;
}

static bool wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t time)
{
	uint64_t end = clock_read(CLOCK_MONOTONIC) + time;
	struct timespec deadline = { (time_t)(end / SECOND), (long)(end % SECOND) };

	return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}

/* Returns the next job. If none comes, it frees the queue. */
static struct job *next_job(struct queue *queue, bool did_one)
{
	struct workqueue *workqueue = queue->workqueue;
	LOCKED(&workqueue->mutex);

	if (did_one && !--workqueue->unfinished)
		pthread_cond_broadcast(&workqueue->idle);
	while (!queue->jobs && wait_briefly(&queue->filled, &workqueue->mutex, LINGER_TIME))
		;

	struct job *job = queue->jobs;

	if (job) {
		DL_DELETE(queue->jobs, job);
		queue->waiting--;
	} else {
		DL_DELETE(workqueue->running, queue);
		workqueue->queue_count--;
		free(queue);
	}
	return job;
}

static void *run_queue(void *queue)
{
	for (struct job *job = next_job(queue, false); job; job = next_job(queue, true))
		job->run(job);
	return nullptr;
}

static struct queue *start_queue(struct workqueue *workqueue, uint64_t key)
{
	AUTO_FREE struct queue *queue = NEW(struct queue);
	pthread_t thread;

	*queue = (struct queue){ .workqueue = workqueue,
				 .key = key,
				 .filled = PTHREAD_COND_INITIALIZER };
	if (workqueue->queue_count == MAX_QUEUES ||
	    pthread_create(&thread, nullptr, run_queue, queue))
		return nullptr;
	pthread_detach(thread);
	DL_APPEND(workqueue->running, queue);
	workqueue->queue_count++;
	return TAKE_PTR(queue);
}

bool workqueue_add(struct workqueue *workqueue, uint64_t key, struct job *job)
{
	LOCKED(&workqueue->mutex);
	struct queue *queue;

	DL_SEARCH_SCALAR(workqueue->running, queue, key, key);
	queue = queue ?: start_queue(workqueue, key);
	if (!queue || queue->waiting == MAX_WAITING_IN_QUEUE)
		return false;
	DL_APPEND(queue->jobs, job);
	queue->waiting++;
	workqueue->unfinished++;
	pthread_cond_signal(&queue->filled);
	return true;
}

uint64_t workqueue_wait(struct workqueue *workqueue, uint64_t time)
{
	LOCKED(&workqueue->mutex);
	while (workqueue->unfinished && wait_briefly(&workqueue->idle, &workqueue->mutex, time))
		;
	return workqueue->unfinished;
}
