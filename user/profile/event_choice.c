// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/event_choice.h"

static const char *name_of(const struct event *event)
{
	return event->name ?: "unnamed";
}

static bool is_software(const struct event *event, uint64_t kind)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == kind;
}

static bool is_waiting(const struct event *event)
{
	return text_starts_with(name_of(event), OFF_CPU_EVENT);
}

/* "cycles" stands for "cycles:u", and for "cpu_core/cycles/" and its like on other cores. */
static bool goes_by(const struct event *event, const char *wanted)
{
	AUTO_FREE char *copy = must(strdup(name_of(event)));
	char *last_colon = strrchr(copy, ':'), *rest = copy;

	if (text_is(wanted, copy))
		return true;
	if (last_colon)
		*last_colon = '\0';
	while (rest) {
		if (text_is(wanted, strsep(&rest, "/,")))
			return true;
	}
	return false;
}

static char *list_names(const struct event_list *events, const struct event *but)
{
	char *text = must(strdup(""));

	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];

		if (event != but && !is_software(event, PERF_COUNT_SW_DUMMY))
			free(TAKE(text, format("%s%s%s", text, *text ? ", " : "", name_of(event))));
	}
	return text;
}

/* With several kinds of core, one event was opened for each, and the rest of their names agree. */
static bool is_twin(const struct event *a, const struct event *b)
{
	const char *first = strchr(name_of(a), '/'), *second = strchr(name_of(b), '/');

	return a == b || (first && second && !strcmp(first, second) &&
			  strcmp(name_of(a), name_of(b)) && a->attr.type == b->attr.type);
}

static const struct event *find_event(const struct event_list *events, const char *wanted)
{
	for (const struct event *event = events->events; event < events->events + events->count;
	     event++) {
		if (wanted ? goes_by(event, wanted)
			   : !is_waiting(event) && !is_software(event, PERF_COUNT_SW_DUMMY))
			return event;
	}
	return wanted ? nullptr : events->events;
}

static struct error *choose_time(const struct event_list *events, const struct event *chosen,
				 const struct selection *selection, bool is_clock,
				 enum time_kind *time)
{
	bool has_waits = find_event(events, OFF_CPU_EVENT);

	*time = is_waiting(chosen) ? TIME_WAITING
				   : selection->time
					     ?: has_waits && is_clock && !selection->event ? TIME_WALL
											   : TIME_CPU;
	if (*time != TIME_CPU && !has_waits)
		return error_new("it has no waits; record with --off-cpu");
	if (*time == TIME_WALL && !is_clock)
		return error_new("%s is no time, and cannot be added to waits; record cpu-clock",
				 name_of(chosen));
	return nullptr;
}

struct error *choose_events(const struct event_list *events, const struct selection *selection,
			    enum event_use *uses, struct profile *profile)
{
	const struct event *chosen = find_event(events, selection->event);
	AUTO_FREE char *others = list_names(events, chosen);
	enum time_kind time;

	if (!chosen)
		return error_new("it has no event '%s', only %s", selection->event, others);

	bool is_clock = is_software(chosen, PERF_COUNT_SW_CPU_CLOCK) ||
			is_software(chosen, PERF_COUNT_SW_TASK_CLOCK);
	bool has_others = false;

	TRY(choose_time(events, chosen, selection, is_clock, &time));
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];

		if (is_waiting(event))
			uses[i] = time == TIME_CPU ? EVENT_UNUSED : EVENT_WAITS;
		else if (time == TIME_WAITING)
			uses[i] = EVENT_ONLY_COUNTED;
		else if (is_twin(chosen, event))
			uses[i] = EVENT_RUNS;
		else
			has_others |= !is_software(event, PERF_COUNT_SW_DUMMY);
	}
	profile->is_time = is_clock || time == TIME_WAITING;
	profile->event = text_escape(time == TIME_WALL	    ? "wall-clock"
				     : time == TIME_WAITING ? OFF_CPU_EVENT
							    : name_of(chosen));

	AUTO_FREE char *note = format("the recording also has %s; choose with --event", others);

	if (has_others && !selection->event)
		words_add(&profile->notes, note);
	return nullptr;
}
