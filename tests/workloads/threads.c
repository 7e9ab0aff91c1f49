// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * threads COUNT [churn]: starts COUNT threads, which wait for a line of input, then each spin
 * briefly and print their tid. With churn, other threads keep starting and ending meanwhile, and
 * some of those stay.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/param.h>

#include "library.h"

#define MAX_STAYERS 200

static sem_t go, done;
static atomic_int workers;
static atomic_bool released;
static pthread_attr_t small;

DEFINE_HOT(hot_thread)

static void *work(void *unused)
{
	sem_wait(&go);
	spin(hot_thread, MAX(3, 300 / workers));
	dprintf(STDOUT_FILENO, "%d\n", gettid());
	sem_post(&done);
	return unused;
}

static void start(void *(*run)(void *))
{
	pthread_t thread;

	workers += run == work;
	CHECK(!pthread_create(&thread, &small, run, NULL));
}

static void *end_at_once(void *unused)
{
	return unused;
}

static void *churn(void *unused)
{
	for (int i = 0; !released; i++) {
		start(i % 20 || i / 20 >= MAX_STAYERS ? end_at_once : work);
		usleep(100);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t churner;

	sem_init(&go, 0, 0);
	sem_init(&done, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
	for (long i = atol(argv[1]); i; i--)
		start(work);
	CHECK(!pthread_create(&churner, NULL, argc > 2 ? churn : end_at_once, NULL));
	pause_for_test();
	released = true;
	pthread_join(churner, NULL);
	for (int i = 0; i < workers; i++) {
		sem_post(&go);
		sem_wait(&done);
	}
	return 0;
}
