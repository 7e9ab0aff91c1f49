// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * waiter CASE...: waits in known ways, each in a function of its own, and prints how long each
 * took, in all and off the CPU.
 */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "spin.h"

#define CROWD 300
#define KEPT __attribute__((noinline))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
volatile long watched;

DEFINE_HOT(hot_waiter)

static long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

KEPT void wait_sleep(void)
{
	usleep(600000);
}

KEPT void *holder(void *barrier)
{
	prctl(PR_SET_NAME, "holder");
	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(barrier);
	usleep(400000);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

KEPT void wait_lock(void)
{
	pthread_barrier_t barrier;
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	CHECK(!pthread_create(&thread, NULL, holder, &barrier));
	pthread_barrier_wait(&barrier);
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	pthread_join(thread, NULL);
}

KEPT void wait_often(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
	for (int i = 0; i < 2000; i++)
		usleep(50);
}

/* Short waits of two lengths, in turn. */
KEPT void wait_mixed(void)
{
	for (int i = 0; i < 2000; i++)
		usleep(i % 9 ? 100 : 800);
}

KEPT void *sleeper(void *unused)
{
	wait_sleep();
	return unused;
}

/* They start and end at different times. */
KEPT void wait_crowd(void)
{
	pthread_t threads[CROWD];

	for (int i = 0; i < CROWD; i++) {
		CHECK(!pthread_create(&threads[i], NULL, sleeper, NULL));
		usleep(1000);
	}
	for (int i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
}

static void *poll_for_work(void *unused)
{
	while (!usleep(20000))
		;
	return unused;
}

KEPT void wait_pool(void)
{
	pthread_t thread;

	for (int i = 0; i < CROWD; i++)
		CHECK(!pthread_create(&thread, NULL, poll_for_work, NULL));
	sleep(60);
}

/* A helper has a stack of its own, so that its waits are not the case's. */
static void *drain(void *fd)
{
	static char bytes[1 << 16];

	while (read((int)(long)fd, bytes, sizeof(bytes)) > 0)
		usleep(1000);
	return NULL;
}

/* One call that waits again and again. */
KEPT void wait_draining(void)
{
	static char bytes[40 << 20];
	pthread_t thread;
	int ends[2];

	CHECK(!pipe(ends) && !pthread_create(&thread, NULL, drain, (void *)(long)ends[0]));
	CHECK(write(ends[1], bytes, sizeof(bytes)) == sizeof(bytes));
	close(ends[1]);
}

static void *fill_then_drain(void *ends)
{
	const int *fds = ends;

	usleep(100000);
	CHECK(write(fds[1], "", 1) == 1);
	usleep(400000);
	return drain((void *)(long)fds[2]);
}

/* One call that waits for a pipe to fill, and then for another to drain. */
KEPT void wait_splicing(void)
{
	static int ends[4];
	static char bytes[4096];
	pthread_t thread;

	CHECK(!pipe(ends) && !pipe(ends + 2));
	for (int room = fcntl(ends[3], F_GETPIPE_SZ); room; room -= (int)sizeof(bytes))
		CHECK(write(ends[3], bytes, sizeof(bytes)) == sizeof(bytes));
	CHECK(!pthread_create(&thread, NULL, fill_then_drain, ends));
	CHECK(splice(ends[0], NULL, ends[3], NULL, 1, 0) == 1);
}

KEPT void wait_replaced(void)
{
	CHECK(!execl("leased", "leased", "1", NULL));
}

static void take_signal(int number)
{
	watched = number;
}

/* A handler changes the registers between the wait and the return from it. */
KEPT void wait_stopped(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT };
	struct itimerspec again_and_again = { { 0, 300000000 }, { 0, 300000000 } };
	timer_t timer;

	signal(SIGCONT, take_signal);
	CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer) &&
	      !timer_settime(timer, 0, &again_and_again, NULL));
	raise(SIGSTOP);
	timer_delete(timer);
}

KEPT void wait_forever(void)
{
	pthread_mutex_lock(&mutex);
	puts("ready");
	fflush(stdout);
	pthread_mutex_lock(&mutex);
}

KEPT void wait_never(void)
{
	spin(hot_waiter, 200);
}

/* Keeps its CPU until SIGUSR1. */
KEPT void wait_starting(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	puts("ready");
	fflush(stdout);
	do
		sigpending(&signals);
	while (!sigismember(&signals, SIGUSR1));
}

KEPT void wait_writing(void)
{
	for (int i = 0; i < 100; i++)
		watched = i;
}

/* Two processes that wake each other. */
static void play(long turns)
{
	int there[2], back[2];
	char byte = 0;

	CHECK(!pipe(there) && !pipe(back));

	pid_t child = fork();

	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (long i = 0; i < turns; i++) {
		if (child)
			CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
		else
			CHECK(read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1);
	}
	if (!child)
		_exit(0);
}

KEPT void wait_pingpong(void)
{
	play(100000);
}

KEPT void wait_endless(void)
{
	alarm(60);
	play(LONG_MAX);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "sleep", wait_sleep },	     { "lock", wait_lock },
		      { "often", wait_often },	     { "forever", wait_forever },
		      { "never", wait_never },	     { "writing", wait_writing },
		      { "pingpong", wait_pingpong }, { "starting", wait_starting },
		      { "endless", wait_endless },   { "mixed", wait_mixed },
		      { "crowd", wait_crowd },	     { "draining", wait_draining },
		      { "stopped", wait_stopped },   { "splicing", wait_splicing },
		      { "replaced", wait_replaced }, { "pool", wait_pool } };

	for (int i = 1; i < argc; i++) {
		/* The call for the CPU time invites a preemption, which is not the case's. */
		long cpu = now(CLOCK_THREAD_CPUTIME_ID), wall = now(CLOCK_MONOTONIC);

		for (size_t j = 0; j < sizeof(cases) / sizeof(*cases); j++) {
			if (!strcmp(argv[i], cases[j].name))
				cases[j].run();
		}
		wall = now(CLOCK_MONOTONIC) - wall;
		cpu = now(CLOCK_THREAD_CPUTIME_ID) - cpu;
		printf("wait_%s %ld %ld\n", argv[i], wall, wall - cpu);
	}
	return 0;
}
