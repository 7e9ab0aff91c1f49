/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The addresses in generated code that samples have had, by process. Any thread may add. */
#pragma once

#include "base/intern.h"
#include "base/proc.h"
#include "base/thread.h"
#include "model/address_space.h"
#include "model/jit_sample.h"
#include "model/sample.h"

struct sampled_jit {
	UT_hash_handle hh;
	uint32_t pid;
	struct interner keys;
	struct jit_address *addresses; /* for each of those; grown by APPEND */
	size_t count;
	uint64_t oldest;
};

/* A zeroed one is empty. */
struct jit_samples {
	pthread_mutex_t mutex;
	struct sampled_jit *processes;
	atomic_size_t count; /* of addresses */
	bool is_wanted;
};

void jit_samples_free(struct jit_samples *samples);

/* Adds the generated ones among a sample's addresses in user space, the innermost first. */
void jit_samples_add(struct jit_samples *samples, const struct sample *sample,
		     const struct address_space *space, struct words_view frames);

/* Puts back one that has no name yet. */
void jit_samples_put(struct jit_samples *samples, uint32_t pid, const struct jit_address *address);

/* Moves out those of a process, sorted, or gives NULL. */
struct jit_address *jit_samples_take(struct jit_samples *samples, uint32_t pid, size_t *count);

/* Adds the processes that have any to `pids`, and returns the time of the oldest sample, or NEVER.
 */
uint64_t jit_samples_survey(struct jit_samples *samples, struct pids *pids);
