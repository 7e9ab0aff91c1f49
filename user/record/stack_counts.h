/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How the stacks of a recording ended, for its summary. Any thread may count. */
#pragma once

#include "base/hash.h"
#include "base/thread.h"
#include "unwind/unwind.h"

#define MAX_BLAMED 1000

struct blamed_binary {
	UT_hash_handle hh;
	uint64_t stacks;
	char path[];
};

/* A zeroed one is empty. */
struct stack_counts {
	atomic_ullong by_ending[STACK_WAITING];
	atomic_ullong walks_judged, walks_broken; /* of the kernel's, by frame pointer */
	pthread_mutex_t mutex;
	struct blamed_binary *without_rules; /* the first MAX_BLAMED */
};

void stack_counts_free(struct stack_counts *counts);
void stack_counts_add(struct stack_counts *counts, const struct stack_trace *trace);

/* Judges a chain that the kernel made by frame pointers. */
void stack_counts_add_walk(struct stack_counts *counts, const struct sample_body *body,
			   const struct address_space *space);

/* Puts the binary that ended most stacks first. */
void stack_counts_sort(struct stack_counts *counts);
