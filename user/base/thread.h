/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Threads and locks. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/error.h"

/* The thread takes no signals. */
static inline struct error *thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int failure = pthread_create(thread, nullptr, run, context);

	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	return failure ? error_errno(failure, "cannot start a thread") : nullptr;
}

/* From Linux 6.12 on, a thread that asks for short turns gets a busy CPU sooner. */
static inline void ask_for_quick_wake_ups(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t turn, deadline, period;
	} attr = {};

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) || attr.policy != SCHED_OTHER)
		return;
	attr.turn = 300000;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

/* Holds a mutex until the end of the block. */
#define LOCKED(mutex) AUTO(unlock) pthread_mutex_t *locked_ [[maybe_unused]] = lock(mutex)

static inline pthread_mutex_t *lock(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}
