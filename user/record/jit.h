/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Has the generated code that was sampled named, and writes a mapping for each such function.
 *
 * Names come after the samples, so those mappings are dated back. Readers allow that for as long as
 * no round has ended. Until then the code is anonymous memory, which a perf map in /tmp can name.
 */
#pragma once

#include "agent/resolver.h"
#include "model/processes.h"
#include "output/writer.h"
#include "record/jit_samples.h"

/* Set the first five members; the rest starts zeroed. */
struct jit {
	struct jit_samples *samples;
	struct resolver *resolver;
	struct writer *writer;
	bool is_stored;	 /* there is a store for the names */
	bool is_patient; /* they are sure to come, however late */

	struct jit_process *processes, *ended;
	struct jit_call *calls;
	uint64_t asked_at_bytes, waiting_since_bytes;
	uint64_t leaves, named_leaves;
	char unnamed_program[16]; /* that had most samples with no name */
	uint64_t most_unnamed;
	bool has_unstored; /* names that no store took */
};

/* No call to the agent may be open. */
void jit_free(struct jit *jit);

/* Call it for the processes that were there before, and after each event has been applied. */
void jit_take_running(struct jit *jit, const struct processes *processes);
void jit_take_event(struct jit *jit, const struct processes *processes,
		    const struct task_event *event);

/* Asks for the names that are due, given that all samples before a time have been added. */
void jit_advance(struct jit *jit, uint64_t added_until);

/* Asks for all. */
void jit_ask_all(struct jit *jit);

/* The time of the oldest sample that a mapping may yet be written for, or NEVER. */
uint64_t jit_oldest_waiting(struct jit *jit);
