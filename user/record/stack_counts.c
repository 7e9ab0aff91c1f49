// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/stack_counts.h"

void stack_counts_free(struct stack_counts *counts)
{
	struct blamed_binary *binary = counts->without_rules;

	HASH_CLEAR(hh, counts->without_rules);
	while (binary)
		free(TAKE(binary, binary->hh.next));
}

static void blame(struct stack_counts *counts, const char *path)
{
	LOCKED(&counts->mutex);
	struct blamed_binary *binary;

	HASH_FIND_STR(counts->without_rules, path, binary);
	if (!binary && HASH_COUNT(counts->without_rules) < MAX_BLAMED) {
		binary = must(calloc(1, sizeof(*binary) + strlen(path) + 1));
		strcpy(binary->path, path);
		HASH_ADD_STR(counts->without_rules, path, binary);
	}
	if (binary)
		binary->stacks++;
}

void stack_counts_add(struct stack_counts *counts, const struct stack_trace *trace)
{
	enum stack_ending ending = trace->ending == STACK_WAITING ? STACK_NO_RULES : trace->ending;

	atomic_fetch_add_explicit(&counts->by_ending[ending], 1, memory_order_relaxed);
	if (ending == STACK_NO_RULES)
		blame(counts, trace->region ? trace->region->mapping.path : "[unknown]");
}

/* A whole one has at least the function, main and its caller, and each of them is in code. */
void stack_counts_add_walk(struct stack_counts *counts, const struct sample_body *body,
			   const struct address_space *space)
{
	const size_t least = 3;
	struct words_view chain = body->chain, user = chain_split(&chain);
	bool is_broken = user.count < least;

	for (size_t i = 1; i < least && !is_broken; i++)
		is_broken = !address_space_find(space, user.values[i], user.values[i] + 1);
	if (user.count && space->count) {
		counts->walks_judged++;
		counts->walks_broken += is_broken;
	}
}

static int by_stacks(const struct blamed_binary *a, const struct blamed_binary *b)
{
	return (a->stacks < b->stacks) - (a->stacks > b->stacks);
}

void stack_counts_sort(struct stack_counts *counts)
{
	HASH_SORT(counts->without_rules, by_stacks);
}
