/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples, and the stream in which they come with task events, live or from a file. */
#pragma once

#include <linux/perf_event.h>

#include "base/util.h"
#include "model/task_event.h"

struct sample {
	uint64_t time, address;
	uint32_t pid, tid;
	size_t event; /* its index in the list */
	bool in_kernel;
	const struct perf_event_header *record; /* with all its fields */
};

struct words_view {
	const uint64_t *values;
	size_t count;
};

/* The fields of a sample that take longer to find. They point into its record. */
struct sample_body {
	uint64_t period, weight;
	struct words_view chain; /* with its PERF_CONTEXT_* marks */
	const uint8_t *raw;
	size_t raw_size;

	/* The user registers, if there is an ABI: one for each bit of the mask. */
	uint64_t abi, register_mask;
	const uint64_t *registers;

	const uint8_t *stack; /* from the stack pointer on */
	size_t stack_size;    /* as far as it is filled */

	/* Where the fields of those three start and end, in words from the start of the record. */
	uint16_t chain_at, chain_end, registers_at, stack_at, stack_end;
};

/* Splits a call chain at the mark before its user part, which is in neither. */
static inline struct words_view chain_split(struct words_view *chain)
{
	struct words_view user = {};

	for (size_t i = 0; i < chain->count; i++) {
		if (chain->values[i] == (uint64_t)PERF_CONTEXT_USER)
			user = (struct words_view){ chain->values + i + 1,
						    TAKE(chain->count, i) - i - 1 };
	}
	return user;
}

/*
 * Takes a stream in which task events are in the order of their times, and each sample stands
 * between the events before it and those after it. What it is given lasts only for the call.
 */
struct consumer {
	void (*take_event)(void *context, const struct task_event *event);
	void (*take_sample)(void *context, const struct sample *sample);
	void *context;
};
