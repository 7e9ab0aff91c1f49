// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/switches.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "base/hash.h"

#define LONGEST_DUMP (MILLISECOND / 10)

/* What a switch's sample had. */
struct held_stack {
	struct sample_body body;
	struct address_space space;
	uint64_t words[];
};

struct switch_event {
	struct sample sample;
	struct held_stack *stack; /* or NULL for a record */
	uint16_t misc;
};

struct waiter {
	UT_hash_handle hh;
	struct sample thread; /* its time is when the wait began, or 0 */
	struct held_stack *stack;
	uint64_t dumped_at;
	bool preempted;
};

static void free_stack(struct held_stack *stack)
{
	if (stack)
		address_space_free(&stack->space);
	free(stack);
}

static void remove_waiter(struct switches *switches, struct waiter *waiter)
{
	HASH_DEL(switches->waiters, waiter);
	free_stack(waiter->stack);
	free(waiter);
}

void switches_free(struct switches *switches)
{
	while (switches->waiters)
		remove_waiter(switches, switches->waiters);
	while (switches->event_count)
		free_stack(switches->events[--switches->event_count].stack);
	free(TAKE_PTR(switches->events));
}

void switches_add_sample(struct switches *switches, const struct sample *sample,
			 const struct sample_body *body, const struct address_space *space)
{
	size_t chain = body->chain.count,
	       registers = body->abi ? __builtin_popcountll(body->register_mask) : 0;
	struct held_stack *stack = must(
		malloc(sizeof(*stack) + (chain + registers) * sizeof(uint64_t) + body->stack_size));

	*stack = (struct held_stack){ *body, space ? address_space_snapshot(space)
						   : (struct address_space){} };
	stack->body.chain.values =
		memcpy(stack->words, body->chain.values, chain * sizeof(uint64_t));
	stack->body.registers =
		memcpy(stack->words + chain, body->registers, registers * sizeof(uint64_t));
	stack->body.stack = memcpy(stack->words + chain + registers, body->stack, body->stack_size);
	*APPEND(switches->events, switches->event_count) = (struct switch_event){ *sample, stack };
}

void switches_add_record(struct switches *switches, const struct codec *codec,
			 const struct perf_event_header *record)
{
	struct sample thread = codec_decode_trailer(codec, record);

	if (thread.pid && thread.pid != KERNEL_PID && thread.tid != KERNEL_PID)
		*APPEND(switches->events, switches->event_count) =
			(struct switch_event){ thread, .misc = record->misc };
}

static struct waiter *get_waiter(struct switches *switches, const struct sample *thread)
{
	struct waiter *waiter;

	HASH_FIND(hh, switches->waiters, &thread->tid, sizeof(thread->tid), waiter);
	if (!waiter) {
		waiter = NEW(struct waiter);
		waiter->thread = (struct sample){ .pid = thread->pid, .tid = thread->tid };
		HASH_ADD(hh, switches->waiters, thread.tid, sizeof(thread->tid), waiter);
	}
	return waiter;
}

void switches_add_sleepers(struct switches *switches, pid_t pid)
{
	AUTO_PIDS struct pids threads = {};

	proc_threads(pid, &threads);
	for (size_t i = 0; i < threads.count; i++) {
		if (proc_switches(threads.values[i]) >= 0)
			get_waiter(switches,
				   &(struct sample){ .pid = pid, .tid = threads.values[i] })
				->thread.time = clock_now();
	}
}

static void end_wait(struct waiter *waiter, uint64_t time, const struct wait_sink *sink)
{
	struct sample_body body = waiter->stack ? waiter->stack->body : (struct sample_body){};
	uint64_t since = TAKE(waiter->thread.time, time);

	body.period = time - since;
	body.weight = waiter->preempted ? body.period : 0;
	if (since && since < time)
		sink->take(sink->context, &waiter->thread, &body,
			   waiter->stack ? &waiter->stack->space : nullptr);
}

static void apply(struct switches *switches, struct switch_event *event,
		  const struct wait_sink *sink)
{
	struct waiter *waiter = get_waiter(switches, &event->sample);

	if (event->stack) {
		free_stack(TAKE(waiter->stack, event->stack));
		waiter->dumped_at = event->sample.time;
	} else if (event->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		/* No timer samples the dump that comes just before, so it counts as waiting. */
		bool follows_dump = event->sample.time - waiter->dumped_at < LONGEST_DUMP;

		waiter->thread.time = follows_dump ? waiter->dumped_at : event->sample.time;
		waiter->preempted = event->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	} else {
		end_wait(waiter, event->sample.time, sink);
		remove_waiter(switches, waiter);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct switch_event *a = left, *b = right;

	return COMPARE(a->sample.time, b->sample.time);
}

void switches_advance(struct switches *switches, uint64_t until, uint64_t cut,
		      const struct wait_sink *sink)
{
	AUTO_FREE struct switch_event *events = TAKE_PTR(switches->events);
	size_t count = TAKE(switches->event_count, 0);
	struct waiter *waiter, *following;

	if (count)
		qsort(events, count, sizeof(*events), by_time);
	for (size_t i = 0; i < count; i++) {
		if (events[i].sample.time < until)
			apply(switches, &events[i], sink);
		else
			*APPEND(switches->events, switches->event_count) = events[i];
	}
	if (!cut)
		return;
	HASH_ITER(hh, switches->waiters, waiter, following) {
		if (waiter->thread.time >= cut)
			continue;
		/* The last switch of a thread that exits is off a CPU. */
		if (kill((pid_t)waiter->thread.tid, 0) && errno == ESRCH)
			remove_waiter(switches, waiter);
		else if (waiter->thread.time)
			end_wait(waiter, until, sink);
	}
}
