/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A perf event, as it is opened and as a recording describes it. */
#pragma once

#include <linux/perf_event.h>

#include "base/cpus.h"

/* Its period is how long a thread was off the CPU, and its weight how long of that it was runnable.
 */
#define OFF_CPU_EVENT "offcpu-time"

/* What becomes of an event's stack dumps. */
enum dump_fate {
	DUMP_KEPT,
	DUMP_PRUNED,  /* to the words and registers that unwinding reads */
	DUMP_UNWOUND, /* into a call chain */
};

struct event {
	char *name;
	struct perf_event_attr attr;
	size_t leader;		  /* the index of its group's leader; its own if it stands alone */
	char *group_name;	  /* set on the leader of a {group} */
	struct cpus *cpus;	  /* the CPUs that its PMU covers; NULL for all */
	bool user_only_if_denied; /* no :u or :k was given, so kernel samples may be left out */
	bool most_precise;	  /* :P, so precise_ip may be lowered until the event opens */
	bool may_be_clock;	  /* if it is cycles, and the machine has no PMU */
	bool one_of_kinds;	  /* it is repeated for each kind of core */
	bool reads_group;	  /* :S */
	char *tracepoint;	  /* SYSTEM:NAME, or NULL */
	char *filter;		  /* of a tracepoint, or NULL */
	bool times_waits; /* it is OFF_CPU_EVENT, whose samples are made from those that it gives */
	enum dump_fate dump_fate;
	bool dump_may_shrink;	  /* no size was given */
	uint64_t shown_registers; /* the user registers that were asked for as such */
	char *call_graph;	  /* its own, as --call-graph takes it; or NULL */
	uint64_t *ids;		  /* the kernel's id of each open descriptor; grown by APPEND */
	size_t id_count;
};

struct event_list {
	struct event *events; /* grown by APPEND */
	size_t count;
};

void event_list_free(struct event_list *list);

/* Removes the groups that are there only for a kind of core that is not among these. */
void event_list_keep_for(struct event_list *list, const struct cpus *cpus);

/* Whether any event dumps the user stack, for one of the fates in a mask of their bits. */
bool event_list_has_dumps(const struct event_list *list, unsigned fates);

#define DUMPS_WRITTEN (1U << DUMP_KEPT | 1U << DUMP_PRUNED)
#define DUMPS_UNWOUND (1U << DUMP_PRUNED | 1U << DUMP_UNWOUND)
#define DUMPS_ANY (DUMPS_WRITTEN | DUMPS_UNWOUND)

/* The attr of its samples as they are decoded, and as they are written. */
struct perf_event_attr event_decoded_attr(const struct event *event);
struct perf_event_attr event_written_attr(const struct event *event);
