/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Threads and locks. */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "base/error.h"

/* The thread takes no signals. */
static inline struct error *thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int failure = pthread_create(thread, NULL, run, context);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return failure ? error_errno(failure, "cannot start a thread") : NULL;
}

/* Holds a mutex until the end of the block. */
#define LOCKED(mutex) AUTO(unlock) pthread_mutex_t *locked_ __attribute__((unused)) = lock(mutex)

static inline pthread_mutex_t *lock(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}
