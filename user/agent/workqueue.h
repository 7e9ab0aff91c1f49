/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Runs jobs on threads: those with one key in order, those with different keys side by side. A job
 * that never returns holds up only its own key.
 */
#pragma once

#include <stdint.h>

struct job {
	struct job *prev, *next;
	void (*run)(struct job *job); /* also frees it */
};

struct workqueue;

struct workqueue *workqueue_create(void);

/* Returns false, leaving the job to the caller, if too many are waiting. */
bool workqueue_add(struct workqueue *workqueue, uint64_t key, struct job *job);

/* Waits until all jobs are done, or for this long. Returns how many remain. */
uint64_t workqueue_wait(struct workqueue *workqueue, uint64_t time);
