// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/event.h"

static void free_event(struct event *event)
{
	free(event->name);
	free(event->group_name);
	free(event->call_graph);
	free(event->cpus);
	free(event->ids);
}

void event_list_free(struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_event(&list->events[i]);
	free(list->events);
	*list = (struct event_list){ 0 };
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

bool event_list_dumps_stacks(const struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->events[i].attr.sample_stack_user)
			return true;
	}
	return false;
}
