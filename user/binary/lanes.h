/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Runs jobs on threads: those with one key in order, those with different keys side by side. A job
 * that never returns holds up only its own key.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct job {
	struct job *prev, *next;
	void (*run)(struct job *job); /* also frees it */
};

struct lanes;

/* `progress` is raised after each job. */
struct lanes *lanes_create(atomic_ullong *progress);

/* Returns false, leaving the job to the caller, if too many are waiting. */
bool lanes_add(struct lanes *lanes, uint64_t key, struct job *job);

/* Waits until all jobs are done, or `patience` passes with no progress. Returns how many remain. */
uint64_t lanes_wait(struct lanes *lanes, uint64_t patience);
