// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/syntax.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "base/text.h"
#include "events/generic.h"
#include "events/pmu.h"
#include "events/tracefs.h"

#define MAX_EVENTS 2048
#define ALONE SIZE_MAX
#ifdef __aarch64__
#define INSTRUCTION_LENGTH 4
#else
#define INSTRUCTION_LENGTH sizeof(long)
#endif
#define MODIFIERS "ukhIGHpPDeS"

struct parser {
	struct event_list *list;
	const char *pmu_directory;
	const char *core; /* on a machine with several kinds of core, the one being parsed for */
	bool wants_core;  /* a generic hardware event was seen */
};

/* Whether a slash is that of mem:ADDRESS/LENGTH. */
static bool is_length(const char *item, const char *slash)
{
	const char *start = slash;

	while (start > item && isalnum((unsigned char)start[-1]))
		start--;
	return start - item >= 4 && !strncasecmp(start - 4, "mem:", 4);
}

/* Cuts `*rest` at its first comma outside braces and slashes. */
static char *take_item(char **rest)
{
	char *item = *rest, *at = item;
	bool in_terms = false;

	for (int depth = 0; *at && (*at != ',' || depth || in_terms); at++) {
		in_terms ^= *at == '/' && !is_length(item, at);
		depth += (*at == '{') - (*at == '}');
	}
	*rest = *at ? at + 1 : nullptr;
	*at = '\0';
	return text_trim(item);
}

static struct error *apply_modifiers(const char *letters, bool leads, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool guest = strchr(letters, 'G'), host = strchr(letters, 'H');
	int precision = 0;

	for (const char *at = letters; *at; at++) {
		if (!strchr(MODIFIERS, *at))
			return error_new(
				"the modifier '%c' is not supported; use one of " MODIFIERS, *at);
		precision += *at == 'p';
	}
	if (precision > 3)
		return error_new("the most precise is :ppp");
	event->user_only_if_denied = !strpbrk(letters, "ukh");
	if (!event->user_only_if_denied) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	event->most_precise = strchr(letters, 'P');
	attr->precise_ip = event->most_precise ? 3 : precision;
	event->reads_group = strchr(letters, 'S');
	attr->exclude_idle = !!strchr(letters, 'I');
	attr->exclude_guest = !guest;
	attr->exclude_host = guest && !host;
	attr->pinned = leads && strchr(letters, 'D');
	attr->exclusive = leads && strchr(letters, 'e');
	return nullptr;
}

static struct error *on_pmu(const char *folder, const char *terms, struct event *event)
{
	static const char *const tracers[] = { "intel_pt", "intel_bts", "cs_etm", "arm_spe" };

	for (size_t i = 0; i < ARRAY_SIZE(tracers); i++) {
		if (text_starts_with(basename(folder), tracers[i]))
			return error_new(
				"hardware tracing is not supported; use perf record for it");
	}
	if (access(folder, F_OK))
		return error_new("there is no such event, and no PMU %s", folder);
	event->attr.type = PERF_TYPE_RAW;
	TRY(pmu_apply_terms(folder, terms, event));
	return pmu_bind(folder, event);
}

/* A name that is not generic may be one of a PMU's own events. */
static struct error *on_its_pmu(struct parser *parser, const char *name, struct event *event)
{
	AUTO_FREE char *entry = format("events/%s", name);
	AUTO(globfree) glob_t folders;

	pmu_find(parser->pmu_directory, entry, &folders);
	if (!folders.gl_pathc)
		return error_new("unknown event; see EVENTS in bidrec(1), or give a vendor's event "
				 "by its code, as rNNN or cpu/event=N,umask=N/");
	if (folders.gl_pathc == 1)
		return on_pmu(folders.gl_pathv[0], name, event);
	if (!parser->core)
		return error_new("several PMUs have this event; name one, as PMU/%s/", name);
	parser->wants_core = true;
	return on_pmu(parser->core, name, event);
}

static struct error *choose_event(struct parser *parser, const char *name, const char *terms,
				  struct event *event)
{
	AUTO_FREE char *folder = format("%s/%s", parser->pmu_directory, name);

	if (!generic_event(name, &event->attr))
		return terms ? on_pmu(folder, terms, event) : on_its_pmu(parser, name, event);
	TRY(pmu_apply_terms(nullptr, terms ?: "", event));
	if (event->attr.type == PERF_TYPE_SOFTWARE || !parser->core)
		return nullptr;
	parser->wants_core = true;
	return pmu_bind(parser->core, event);
}

/* `leader` is ALONE, or the index of the first of a group. */
static struct error *add_event(struct parser *parser, size_t leader, struct event **event)
{
	size_t index = parser->list->count;

	*event = APPEND(parser->list->events, parser->list->count);
	(*event)->leader = leader == ALONE ? index : leader;
	return index < MAX_EVENTS ? nullptr : error_new("the limit is %d events", MAX_EVENTS);
}

static struct error *modify(const struct parser *parser, struct event *event, const char *own,
			    const char *of_group)
{
	AUTO_FREE char *modifiers = format("%s%s", own, of_group);

	return apply_modifiers(modifiers, event == &parser->list->events[event->leader], event);
}

/* What follows SYSTEM: is NAME[/TERMS/][:]MODIFIERS. Both may have wildcards. */
static struct error *parse_tracepoints(struct parser *parser, const char *system, const char *text,
				       size_t leader, const char *group_modifiers)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *rest = copy;
	const char *name = text_trim(strsep(&rest, "/:"));
	const char *terms = text[strcspn(text, "/:")] == '/' ? strsep(&rest, "/") : "";
	const char *own = rest ? text_trim(rest + strspn(rest, ":")) : "";
	AUTO(globfree) glob_t ids;
	struct event *event;

	TRY(tracefs_find(system, name, &ids));
	for (size_t i = 0; i < ids.gl_pathc; i++) {
		TRY(add_event(parser, leader, &event));
		tracefs_bind(ids.gl_pathv[i], event);
		TRY(pmu_apply_terms(nullptr, terms ?: "", event));
		event->name =
			event->name ?: format("%s%s%s", event->tracepoint, *own ? ":" : "", own);
		TRY(modify(parser, event, own, group_modifiers));
		event->user_only_if_denied = false;
	}
	return nullptr;
}

/* mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS] */
static struct error *parse_breakpoint(struct parser *parser, const char *text, size_t leader,
				      const char *group_modifiers)
{
	const char *digits = text + strlen("mem:");
	char *rest;
	uint64_t address = strtoull(digits, &rest, 0);
	uint64_t length = *rest == '/' ? strtoull(rest + 1, &rest, 0) : 0;
	uint32_t access = 0;
	struct event *event;

	if (rest == digits || (*rest && *rest != ':'))
		return error_new(
			"write a breakpoint as mem:ADDRESS[/LENGTH][:ACCESS], with r, w or x");
	for (rest += !!*rest; *rest && strchr("rwx", *rest); rest++)
		access |= *rest == 'r'	 ? HW_BREAKPOINT_R
			  : *rest == 'w' ? HW_BREAKPOINT_W
					 : HW_BREAKPOINT_X;
	TRY(add_event(parser, leader, &event));
	event->name = must(strdup(text));
	event->attr.type = PERF_TYPE_BREAKPOINT;
	event->attr.bp_addr = address;
	event->attr.bp_type = access ?: HW_BREAKPOINT_RW;
	event->attr.bp_len = length
				     ?: access == HW_BREAKPOINT_X ? INSTRUCTION_LENGTH
								  : HW_BREAKPOINT_LEN_4;
	return modify(parser, event, rest + strspn(rest, ":"), group_modifiers);
}

/* NAME[/TERMS/][:]MODIFIERS */
static struct error *parse_event(struct parser *parser, const char *text, size_t leader,
				 const char *group_modifiers)
{
	AUTO_FREE char *copy = must(strdup(text));
	bool has_terms = text[strcspn(text, "/:")] == '/';
	char *rest = copy;
	const char *name = text_trim(strsep(&rest, "/:"));
	const char *terms = has_terms ? strsep(&rest, "/") : nullptr;
	const char *own = rest ? text_trim(rest + strspn(rest, ":")) : "";
	struct perf_event_attr ignored;

	if (!strncasecmp(text, "mem:", strlen("mem:")))
		return parse_breakpoint(parser, text, leader, group_modifiers);
	if (!*name || (has_terms && !rest))
		return error_new(*name ? "a closing / is missing" : "an event's name is missing");
	if (!has_terms && own[strspn(own, MODIFIERS "Wb")] && !generic_event(name, &ignored))
		return parse_tracepoints(parser, name, own, leader, group_modifiers);

	bool wanted_core = TAKE(parser->wants_core, false);
	struct event *event;

	TRY(add_event(parser, leader, &event));
	TRY(choose_event(parser, name, terms, event));
	if (!event->name)
		event->name = parser->wants_core
				      ? format("%s/%s/%s", basename(parser->core), name, own)
				      : must(strdup(text));
	event->one_of_kinds = parser->wants_core;
	event->may_be_clock = !parser->core;
	parser->wants_core |= wanted_core;
	return modify(parser, event, own, group_modifiers);
}

/* EVENT, or [NAME]{EVENT,...}[:MODIFIERS] */
static struct error *parse_item(struct parser *parser, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *open = strchr(copy, '{'), *close = strrchr(copy, '}');
	size_t leader = parser->list->count;

	if (!open && !close)
		return parse_event(parser, text, ALONE, "");
	if (!open || !close || close < open || strpbrk(open + 1, "{}") != close)
		return error_new("write a group as {EVENT,EVENT}, with no group inside it");
	*open = *close = '\0';

	const char *modifiers = text_trim(close + 1 + strspn(close + 1, " :"));
	const char *name = text_trim(copy);

	for (char *rest = open + 1; rest;)
		TRY(parse_event(parser, take_item(&rest), leader, modifiers));
	parser->list->events[leader].group_name = *name ? must(strdup(name)) : nullptr;
	return nullptr;
}

struct error *events_parse(struct event_list *list, const char *text, const char *pmu_directory)
{
	AUTO_FREE char *copy = must(strdup(text));
	AUTO(globfree) glob_t cores = {};

	if (strcmp(text, DEFAULT_EVENT))
		pmu_find(pmu_directory, "cpus", &cores);
	for (char *rest = copy; rest;) {
		const char *item = take_item(&rest);
		struct parser parser = { list, pmu_directory };
		size_t kind = 0;

		/* A hardware event, with all of its group, is repeated for each kind of core. */
		do {
			parser.core = cores.gl_pathc > 1 ? cores.gl_pathv[kind] : nullptr;
			TRY(error_prefix(parse_item(&parser, item), "'%s'", item));
		} while (parser.wants_core && ++kind < cores.gl_pathc);
	}
	return nullptr;
}
