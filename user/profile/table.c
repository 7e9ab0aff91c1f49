// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/table.h"

struct tally {
	struct table *table;
	const struct profile *profile;
	struct interner keys;
	uint32_t *rows_of_frames; /* plus 1; 0 until it is known */
	struct frame_list list;
	size_t stack;
};

static uint32_t row_for(struct tally *tally, struct row_key key)
{
	uint32_t number = intern(&tally->keys, &key, sizeof(key));

	if (number == tally->table->count)
		APPEND(tally->table->rows, tally->table->count)->key = key;
	return number;
}

/* A row gets a stack's weight once, however often it is in it. */
static void count_in(struct tally *tally, uint32_t number, bool is_self)
{
	struct row *row = &tally->table->rows[number];
	struct weight weight = tally->profile->weights[tally->stack];

	if (is_self && TAKE(row->last_leaf, tally->stack + 1) != tally->stack + 1)
		weight_add(&row->self, weight);
	if (TAKE(row->last_stack, tally->stack + 1) == tally->stack + 1)
		return;
	weight_add(&row->total, weight);
	row->blocked += tally->list.stack->state == STATE_BLOCKED ? weight.value : 0;
	row->runnable += tally->list.stack->state == STATE_RUNNABLE ? weight.value : 0;
}

static uint32_t row_of_frame(struct tally *tally, const struct named_frame *frame)
{
	const struct profile *profile = tally->profile;
	const struct function *function = profile_function(profile, frame->function);
	uint32_t *known = &tally->rows_of_frames[frame - profile->frames];
	enum grouping grouping = tally->table->grouping;
	struct row_key key = { .binary = function->binary + 1 };

	if (*known)
		return *known - 1;
	/* The code of all JITs is one binary here, and so are all BPF programs. */
	for (uint32_t i = 0; i < function->binary && key.binary == function->binary + 1; i++) {
		if (profile->binaries[function->binary].kind == CODE_USER)
			break;
		if (profile->binaries[i].label == profile->binaries[function->binary].label)
			key.binary = i + 1;
	}
	if (grouping != BY_BINARY)
		key.name = function->name;
	if (grouping == BY_LINE) {
		key.file = frame->file;
		key.line = frame->line;
	} else if (grouping != BY_BINARY) {
		key.is_inlined = function->is_inlined;
	}
	*known = row_for(tally, key) + 1;
	return *known - 1;
}

static bool is_inlined(const struct tally *tally, size_t depth)
{
	return profile_function(tally->profile, tally->list.frames[depth]->function)->is_inlined;
}

static void count_frames(struct tally *tally)
{
	size_t host = 0;

	while (tally->table->grouping == BY_FUNCTION && is_inlined(tally, host))
		host++;
	for (size_t i = 0; i < tally->list.count; i++)
		count_in(tally, row_of_frame(tally, tally->list.frames[i]), !i || i == host);
}

/* Of a recursion, the call that began it counts. Returns whether the function is in the stack. */
static bool count_caller(struct tally *tally, const bool *is_callee)
{
	const struct frame_list *list = &tally->list;
	size_t above = list->count;

	while (above && !is_callee[list->frames[above - 1]->function])
		above--;
	if (above)
		count_in(tally,
			 above < list->count ? row_of_frame(tally, list->frames[above])
					     : row_for(tally, (struct row_key){}),
			 is_callee[list->frames[0]->function]);
	return above;
}

static void count_task(struct tally *tally)
{
	const struct stack *stack = tally->list.stack;
	bool by_thread = tally->table->grouping == BY_THREAD;
	uint32_t name = by_thread || !stack->program
				? stack->comm
				: tally->profile->binaries[stack->program - 1].label;

	count_in(tally,
		 row_for(tally, (struct row_key){ name, .pid = stack->pid,
						  .tid = by_thread ? stack->tid : 0 }),
		 true);
}

static int by_self(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->self.value, a->self.value)
		       ?: COMPARE(b->total.value, a->total.value) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

static int by_total(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->total.value, a->total.value) ?: by_self(left, right);
}

struct error *table_make(struct table *table, const struct profile *profile, enum grouping grouping,
			 const char *callee)
{
	AUTO_FREE uint32_t *rows_of_frames = NEW_ARRAY(uint32_t, profile->frame_count);
	AUTO_FREE bool *is_callee =
		profile_match_functions(profile, &(struct words){ (char **)&callee, !!callee });
	struct tally tally = { table, profile, .rows_of_frames = rows_of_frames };

	*table = (struct table){ grouping };
	for (; tally.stack < profile->stacks.count; tally.stack++) {
		if (!profile_frames(profile, tally.stack, &tally.list) ||
		    (grouping == BY_CALLER && !count_caller(&tally, is_callee)))
			continue;
		weight_add(&table->whole, profile->weights[tally.stack]);
		table->has_waits |= tally.list.stack->state != STATE_RUNNING;
		if (grouping <= BY_BINARY)
			count_frames(&tally);
		else if (grouping != BY_CALLER)
			count_task(&tally);
	}
	interner_free(&tally.keys);
	frame_list_free(&tally.list);
	/* All waits end in the scheduler, so there the callers say more. */
	if (table->count)
		qsort(table->rows, table->count, sizeof(*table->rows),
		      grouping == BY_CALLER || table->has_waits ? by_total : by_self);
	if (grouping == BY_CALLER && !table->count)
		return error_new("no function '%s' was sampled; give a name from the report, or a "
				 "pattern such as '*%s*'",
				 callee, callee);
	return nullptr;
}
