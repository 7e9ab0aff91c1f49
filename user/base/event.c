// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/event.h"

void event_list_free(struct event_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->events[i].name);
		free(list->events[i].group_name);
		free(list->events[i].cpus);
		free(list->events[i].ids);
	}
	free(list->events);
	*list = (struct event_list){ 0 };
}
