// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/obey.h"

#include <string.h>

#include "base/log.h"

void enable_events(struct recording *recording, const char *name, bool enable)
{
	const struct event_list *events = &recording->settings->events;
	size_t index = 0;

	while (*name && index < events->count && strcmp(events->events[index].name, name))
		index++;
	if (index == events->count) {
		log_warning("--control: there is no event %s", name);
	} else if (recording->sampler) {
		recording_enable(recording, *name ? index : ALL_EVENTS, enable);
		log_info("%s %s", *name ? name : "events", enable ? "enabled" : "disabled");
	}
}

void obey_control(struct recording *recording)
{
	const struct event_list *events = &recording->settings->events;
	struct control_command command;

	while (control_next(&recording->control, &command)) {
		if (command.verb == CONTROL_ENABLE || command.verb == CONTROL_DISABLE)
			enable_events(recording, command.argument, command.verb == CONTROL_ENABLE);
		if (command.verb == CONTROL_STOP)
			recording->ending = ENDED_BY_CONTROL;
		for (size_t i = 0; command.verb == CONTROL_EVLIST && i < events->count; i++)
			log_error("%s", events->events[i].name);
		control_ack(&recording->control);
	}
}
