// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/event.h"

static void free_event(struct event *event)
{
	free(event->name);
	free(event->group_name);
	free(event->call_graph);
	free(event->tracepoint);
	free(event->filter);
	free(event->cpus);
	free(event->ids);
}

void event_list_free(struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_event(&list->events[i]);
	free(list->events);
	*list = (struct event_list){};
}

static bool is_for_other_cores(const struct event *event, const struct cpus *cpus)
{
	if (!event->one_of_kinds || !event->cpus)
		return false;
	FOR_EACH_CPU(cpu, cpus) {
		if (cpus_has(event->cpus, cpu))
			return false;
	}
	return true;
}

void event_list_keep_for(struct event_list *list, const struct cpus *cpus)
{
	size_t kept = 0;

	for (size_t first = 0, end; first < list->count; first = end) {
		size_t leader = kept;
		bool goes = false;

		for (end = first; end < list->count && list->events[end].leader == first; end++)
			goes |= is_for_other_cores(&list->events[end], cpus);
		/* The last one stays, so that opening it says what is wrong. */
		goes &= kept || end < list->count;
		for (size_t i = first; i < end; i++) {
			if (goes) {
				free_event(&list->events[i]);
				continue;
			}
			list->events[kept] = list->events[i];
			list->events[kept++].leader = leader;
		}
	}
	list->count = kept;
}

bool event_list_has_dumps(const struct event_list *list, unsigned fates)
{
	for (const struct event *event = list->events; event < list->events + list->count;
	     event++) {
		if (event->attr.sample_stack_user && fates >> event->dump_fate & 1)
			return true;
	}
	return false;
}

struct perf_event_attr event_decoded_attr(const struct event *event)
{
	struct perf_event_attr attr = event->attr;

	if (event->times_waits) {
		attr.config = PERF_COUNT_SW_BPF_OUTPUT;
		attr.sample_type &= ~PERF_SAMPLE_RAW;
		attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT;
	}
	return attr;
}

struct perf_event_attr event_written_attr(const struct event *event)
{
	struct perf_event_attr attr = event_decoded_attr(event);

	if (event->dump_fate == DUMP_UNWOUND) {
		attr.sample_type &= ~(PERF_SAMPLE_STACK_USER |
				      (event->shown_registers ? 0 : PERF_SAMPLE_REGS_USER));
		attr.sample_regs_user = event->shown_registers;
		attr.sample_stack_user = 0;
		attr.exclude_callchain_user = false;
	}
	return attr;
}
