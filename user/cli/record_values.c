// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cli/record_values.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/source.h"
#include "events/syntax.h"
#include "perfdata/compress.h"
#include "record/settings.h"

/* These all have one signature, and not all need both its arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define MAX_RING_SIZE (4 * GIB)
#define MAX_DELAY_MS (1000LL * 86400 * 365)

static struct record_settings *of(void *settings)
{
	return settings;
}

RECORD_VALUE(pids)
{
	return pids_parse(&of(settings)->target.processes, value);
}

RECORD_VALUE(tids)
{
	return pids_parse(&of(settings)->target.threads, value);
}

RECORD_VALUE(cgroups)
{
	char **all = &of(settings)->target.cgroups;

	free(TAKE(*all, *all ? format("%s,%s", *all, value) : format("%s", value)));
	return nullptr;
}

RECORD_VALUE(run_as)
{
	struct user **user = &of(settings)->run_as;

	user_destroy(TAKE_PTR(*user));
	TRY(user_create(value, user));
	return user_check(*user);
}

RECORD_VALUE(source)
{
	for (enum source_kind kind = SOURCE_AUTO; kind <= SOURCE_BPF; kind++) {
		if (text_is(value, source_kind_name(kind))) {
			of(settings)->source = kind;
			return nullptr;
		}
	}
	return error_new("'%s' is not auto, bpf, tracepoint, fentry or sideband", value);
}

RECORD_VALUE(events)
{
	of(settings)->last_events = of(settings)->events.count;
	return events_parse(&of(settings)->events, value, PMU_DIRECTORY);
}

RECORD_VALUE(filter)
{
	struct event_list *list = &of(settings)->events;
	bool applied = false;

	for (size_t i = of(settings)->last_events; i < list->count; i++) {
		char **filter = &list->events[i].filter;

		if (!list->events[i].tracepoint)
			continue;
		free(TAKE(*filter,
			  *filter ? format("(%s) && (%s)", *filter, value) : format("%s", value)));
		applied = true;
	}
	return applied ? nullptr : error_new("it must follow an -e that has a tracepoint");
}

RECORD_VALUE(exclude_self)
{
	AUTO_FREE char *filter = format("common_pid != %d", getpid());

	return set_filter(settings, filter);
}

static struct error *parse_milliseconds(const char *text, uint64_t *time)
{
	int64_t milliseconds;

	if (strpbrk(text, "smhSMH"))
		return parse_duration(text, time);
	TRY(parse_number(text, 0, MAX_DELAY_MS, &milliseconds));
	*time = milliseconds * MILLISECOND;
	return nullptr;
}

RECORD_VALUE(exact_waits)
{
	of(settings)->sampling.off_cpu = true;
	return parse_milliseconds(value, &of(settings)->exact_waits);
}

#define RECORD_FIELDS(name, bits)                                                                  \
	RECORD_VALUE(name)                                                                         \
	{                                                                                          \
		of(settings)->sampling.fields |= (bits);                                           \
		return nullptr;                                                                    \
	}

RECORD_FIELDS(raw, PERF_SAMPLE_RAW | PERF_SAMPLE_CPU)
RECORD_FIELDS(data, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
RECORD_FIELDS(physical, PERF_SAMPLE_PHYS_ADDR)
RECORD_FIELDS(data_page, PERF_SAMPLE_DATA_PAGE_SIZE)
RECORD_FIELDS(code_page, PERF_SAMPLE_CODE_PAGE_SIZE)
RECORD_FIELDS(weight, PERF_SAMPLE_WEIGHT)
RECORD_FIELDS(period_field, PERF_SAMPLE_PERIOD)

RECORD_VALUE(interrupted_registers)
{
	return sampling_parse_registers(value, &of(settings)->sampling.interrupted_registers);
}

RECORD_VALUE(user_registers)
{
	return sampling_parse_registers(value, &of(settings)->sampling.user_registers);
}

RECORD_VALUE(frequency)
{
	return sampling_parse_frequency(&of(settings)->sampling, value);
}

RECORD_VALUE(period)
{
	int64_t period;

	TRY(parse_number(value, 1, INT64_MAX, &period));
	of(settings)->sampling.period = period;
	return nullptr;
}

RECORD_VALUE(call_graph)
{
	return sampling_parse_call_graph(&of(settings)->sampling, value);
}

RECORD_VALUE(any_branch)
{
	return set_branch_filter(settings, "any");
}

RECORD_VALUE(branch_filter)
{
	return sampling_parse_branch_filter(&of(settings)->sampling, value);
}

RECORD_VALUE(clock)
{
	if (text_is(value, "mono") || text_is(value, "monotonic") ||
	    text_is(value, "clock_monotonic") || text_is(value, "1"))
		return nullptr;
	return error_new("the clock '%s' is not supported: mappings are timed on CLOCK_MONOTONIC",
			 value);
}

/* A count of pages, or a size with its unit; rounded up to a power of two, as perf does. */
RECORD_VALUE(ring_size)
{
	/* What follows a comma is for hardware traces, and so for nothing. */
	AUTO_FREE char *own = must(strndup(value, strcspn(value, ",")));
	bool has_unit = strpbrk(own, "bBkKmMgG");
	uint64_t size, page = getpagesize();

	if (*value == ',')
		return nullptr;
	TRY(parse_size(own, &size));
	if (!size || size > MAX_RING_SIZE / (has_unit ? 1 : page))
		return error_new("give from one page to 4G");
	for (size *= has_unit ? 1 : page; page < size;)
		page *= 2;
	of(settings)->ring_size = page;
	return nullptr;
}

static struct error *add_toggle(struct record_settings *settings, const char *text)
{
	uint64_t last = settings->toggle_count ? settings->toggles[settings->toggle_count - 1] : 0;
	uint64_t time;

	TRY(parse_milliseconds(text, &time));
	if (time < last)
		return error_new("the times must rise");
	*APPEND(settings->toggles, settings->toggle_count) = time;
	return nullptr;
}

/* MS, -1, or the ranges in which to sample: 10-20,30-40. */
RECORD_VALUE(delay)
{
	AUTO_FREE char *copy = must(strdup(value));

	of(settings)->toggle_count = 0;
	of(settings)->starts_disabled = !text_is(value, "0");
	if (text_is(value, "0") || text_is(value, "-1"))
		return nullptr;
	for (char *rest = copy; rest;) {
		char *end = strsep(&rest, ",");
		const char *start = strsep(&end, "-");

		if (!*start || (rest && !end))
			return error_new("give milliseconds, -1, or ranges such as 10-20,30-40");
		TRY(add_toggle(settings, start));
		if (end)
			TRY(add_toggle(settings, end));
	}
	return nullptr;
}

RECORD_VALUE(duration)
{
	TRY(parse_seconds(value, &of(settings)->duration));
	return of(settings)->duration ? nullptr : error_new("give a time above 0");
}

RECORD_VALUE(level)
{
	int64_t level = COMPRESSION_DEFAULT_LEVEL;

	if (value)
		TRY(parse_number(value, 0, COMPRESSION_MAX_LEVEL, &level));
	if (level && !compression_version())
		return error_new(
			"this bidrec was built without zstd; drop the option, or rebuild it");
	of(settings)->level = (int)level;
	return nullptr;
}

RECORD_VALUE(no_compress)
{
	return set_level(settings, "0");
}

RECORD_VALUE(flush_size)
{
	return parse_size(value, &of(settings)->flush_size);
}

RECORD_VALUE(backlog_limit)
{
	TRY(parse_size(value, &of(settings)->backlog_limit));
	return of(settings)->backlog_limit < MIB ? error_new("give at least 1M") : nullptr;
}

RECORD_VALUE(max_size)
{
	return parse_size(value, &of(settings)->max_size);
}

/* As in perf, 5m is five minutes and 5M five megabytes. */
static struct error *add_trigger(struct rotation_settings *rotation, const char *text)
{
	const char *unit = text + strspn(text, "0123456789. \t");
	bool is_size = *unit && strchr("BKMGT", toupper((unsigned char)*unit)) && *unit != 'm' &&
		       strncasecmp(unit, "min", 3) && !text_is(unit, "ms");

	if (text_is(text, "signal")) {
		rotation->on_signal = true;
		return nullptr;
	}
	if (!*unit)
		return error_new("'%s' needs a unit: s, m or h for a time, K, M or G for a size",
				 text);
	if (is_size || text_is(unit, "mb") || text_is(unit, "mib")) {
		TRY(parse_size(text, &rotation->size));
		return rotation->size ? nullptr : error_new("the size must be above 0");
	}
	TRY(parse_duration(text, &rotation->interval));
	return rotation->interval < 10 * MILLISECOND ? error_new("give at least 10ms") : nullptr;
}

RECORD_VALUE(switch_output)
{
	AUTO_FREE char *copy = must(strdup(value ?: "signal"));

	of(settings)->rotation.timestamped = true;
	for (char *rest = copy; rest;)
		TRY(add_trigger(&of(settings)->rotation, text_trim(strsep(&rest, ","))));
	return nullptr;
}

RECORD_VALUE(max_files)
{
	int64_t count;

	TRY(parse_number(value, 0, INT32_MAX, &count));
	of(settings)->rotation.max_files = count;
	return nullptr;
}

RECORD_VALUE(threads)
{
	of(settings)->threads = value ?: "cpu";
	return nullptr;
}

RECORD_VALUE(store_limit)
{
	return parse_size(value, &of(settings)->store_limit);
}

RECORD_VALUE(quiet)
{
	log_set_level(LOG_ERROR);
	return nullptr;
}

RECORD_VALUE(verbose)
{
	log_set_level(LOG_DEBUG);
	return nullptr;
}

void unset_branches(void *settings)
{
	of(settings)->sampling.branch_filter = 0;
}

void unset_level(void *settings)
{
	of(settings)->level = 0;
}

void unset_switch_output(void *settings)
{
	of(settings)->rotation = (struct rotation_settings){};
}

void unset_threads(void *settings)
{
	of(settings)->threads = nullptr;
}

void unset_log_level(void *settings)
{
	log_set_level(LOG_INFO);
}
