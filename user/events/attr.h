/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What each sample holds, and how often one is taken. */
#pragma once

#include "model/event.h"

#define DEFAULT_FREQUENCY 4000

/* With all else that a sample has, this nearly fills a record. */
#define DEFAULT_STACK_SIZE (63 * KIB)

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_UNWIND,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
};

/* A zeroed one gives the defaults. */
struct sampling {
	uint64_t frequency; /* -F */
	uint64_t period;    /* -c */
	bool strict_frequency;
	enum call_graph call_graph;
	uint32_t stack_size;	/* unwind,SIZE or dwarf,SIZE */
	uint16_t max_stack;	/* fp,DEPTH */
	uint64_t branch_filter; /* PERF_SAMPLE_BRANCH_* */
	uint64_t fields;	/* more PERF_SAMPLE_* */
	uint64_t user_registers, interrupted_registers;
	bool off_cpu;
	bool full_dumps;
	bool sample_cpu;
	bool switch_events;
	bool user_callchains;
	bool kernel_callchains;
	bool all_user;
	bool all_kernel;
};

/* The arguments of -F, --call-graph and -j. */
[[nodiscard]] struct error *sampling_parse_frequency(struct sampling *sampling, const char *text);
[[nodiscard]] struct error *sampling_parse_call_graph(struct sampling *sampling, const char *text);
[[nodiscard]] struct error *sampling_parse_branch_filter(struct sampling *sampling,
							 const char *text);

/* The argument of -I and --user-regs; NULL for all. */
[[nodiscard]] struct error *sampling_parse_registers(const char *text, uint64_t *mask);

/* Without BPF, waits are found from a sample at each context switch, and the records of those. */
void sampling_time_waits_by_switches(struct event_list *list);

/*
 * Completes the attrs, but for what the sampler decides: disabled, inherit, enable_on_exec and
 * wake-ups. With `off_cpu` it adds an event. Every sample starts with IDENTIFIER if there are
 * several events, then IP, TID and TIME; a stack dump comes last. No attr asks for mmap, comm or
 * task records: those come from a mapping source.
 */
[[nodiscard]] struct error *sampling_apply(const struct sampling *sampling,
					   struct event_list *list);
