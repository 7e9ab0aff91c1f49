// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/io.h"
#include "base/text.h"
#include "events/generic.h"

#define PMU_TYPE_SHIFT 32

void pmu_find(const char *directory, const char *file, glob_t *folders)
{
	AUTO_FREE char *pattern = format("%s/*/%s", directory, file);

	*folders = (glob_t){};
	if (strpbrk(file, "*?[\\") || glob(pattern, 0, nullptr, folders))
		return;
	for (size_t i = 0; i < folders->gl_pathc; i++)
		*strchrnul(folders->gl_pathv[i] + strlen(directory) + 1, '/') = '\0';
}

static char *read_entry(const char *folder, const char *kind, const char *name)
{
	AUTO_FREE char *path = folder ? format("%s/%s/%s", folder, kind, name) : nullptr;

	return path ? read_text(path) : nullptr;
}

struct error *pmu_bind(const char *folder, struct event *event)
{
	AUTO_FREE char *type_text = read_entry(folder, ".", "type");
	AUTO_FREE char *own_cpus = read_entry(folder, ".", "cpus");
	AUTO_FREE char *cpus =
		own_cpus ? must(strdup(own_cpus)) : read_entry(folder, ".", "cpumask");
	struct perf_event_attr *attr = &event->attr;
	int64_t type;

	if (!type_text)
		return error_new("there is no PMU %s", folder);
	TRY(parse_number(type_text, 0, UINT32_MAX, &type));
	if (attr->type == PERF_TYPE_RAW)
		attr->type = type;
	else if (attr->type != PERF_TYPE_SOFTWARE && own_cpus)
		attr->config |= (uint64_t)type << PMU_TYPE_SHIFT;
	if (!cpus)
		return nullptr;
	event->cpus = NEW(struct cpus);
	return *cpus ? cpus_parse(cpus, event->cpus) : nullptr;
}

static __u64 *config_named(struct perf_event_attr *attr, const char *name)
{
	if (text_is(name, "config"))
		return &attr->config;
	if (text_is(name, "config1"))
		return &attr->config1;
	return text_is(name, "config2") ? &attr->config2 : nullptr;
}

/* Spreads a value over the bits that a format such as "config:0-7,32-35" lists. */
static struct error *apply_format(char *layout, uint64_t value, struct perf_event_attr *attr)
{
	__u64 *config = config_named(attr, strsep(&layout, ":"));
	struct cpus bits = {};

	if (!config || !layout)
		return error_new("its field is not one that perf.data can hold");
	TRY(cpus_parse(layout, &bits));
	for (int bit = 0; bit < 64; bit++) {
		if (!cpus_has(&bits, bit))
			continue;
		*config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	return value ? error_new("the value does not fit in bits %s", layout) : nullptr;
}

static struct error *parse_value(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno)
		return error_new("'%s' is not a whole number", text);
	return nullptr;
}

static struct error *apply_field(const char *folder, const char *name, const char *text,
				 struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	AUTO_FREE char *layout = read_entry(folder, "format", name);
	bool is_rate = !strcmp(name, "period") || !strcmp(name, "freq");
	__u64 *config = is_rate ? nullptr : config_named(attr, name);
	uint64_t value = 1;

	if (!strcmp(name, "max-stack") && text) {
		int64_t depth;

		TRY(parse_number(text, 1, UINT16_MAX, &depth));
		attr->sample_max_stack = depth;
		return nullptr;
	}
	if (!config && !layout && !is_rate)
		return error_new("unknown; the terms are period, freq, name, call-graph, "
				 "stack-size, max-stack, config, config1, "
				 "config2 and those in the PMU's format and events folders");
	if (text)
		TRY(parse_value(text, &value));
	if (layout)
		return apply_format(layout, value, attr);
	if (!is_rate) {
		*config = value;
	} else if (!text || !value || value > INT64_MAX) {
		return error_new("give it a value above 0");
	} else {
		event->attr.freq = !strcmp(name, "freq");
		event->attr.sample_period = value;
	}
	return nullptr;
}

static void set_name(struct event *event, const char *text)
{
	size_t length = strlen(text);
	size_t quoted = length >= 2 && text[0] == '\'' && text[length - 1] == '\'';

	free(event->name);
	event->name = must(strndup(text + quoted, length - 2 * quoted));
}

/* The two terms may come in either order. */
static void set_call_graph_part(struct event *event, bool is_size, const char *text)
{
	const char *old = event->call_graph ?: "dwarf";
	int kind_length = (int)strcspn(old, ",");

	free(TAKE(event->call_graph, is_size ? format("%.*s,%s", kind_length, old, text)
					     : format("%s%s", text, old + kind_length)));
}

static struct error *apply_terms(const char *folder, const char *terms, bool expand,
				 struct event *event);

/* NOLINTNEXTLINE(misc-no-recursion): an alias is expanded once */
static struct error *apply_term(const char *folder, char *term, bool expand, struct event *event)
{
	char *name = text_trim(strsep(&term, "="));
	const char *value = term ? text_trim(term) : nullptr;

	for (char *at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (!*name && !value)
		return nullptr;
	if (value && !strcmp(name, "name")) {
		set_name(event, value);
		return nullptr;
	}
	if (value && (!strcmp(name, "call-graph") || !strcmp(name, "stack-size"))) {
		set_call_graph_part(event, !strcmp(name, "stack-size"), value);
		return nullptr;
	}
	/* The event leaves this field to the user. */
	if (value && !expand && !strcmp(value, "?"))
		return nullptr;
	if (!value && expand && folder) {
		AUTO_FREE char *alias = read_entry(folder, "events", name);

		if (alias)
			return apply_terms(folder, alias, false, event);
		if (generic_event(name, &event->attr))
			return nullptr;
	}
	return error_prefix(apply_field(folder, name, value, event), "term '%s'", name);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct error *apply_terms(const char *folder, const char *terms, bool expand,
				 struct event *event)
{
	AUTO_FREE char *copy = must(strdup(terms));

	for (char *rest = copy; rest;)
		TRY(apply_term(folder, strsep(&rest, ","), expand, event));
	return nullptr;
}

struct error *pmu_apply_terms(const char *folder, const char *terms, struct event *event)
{
	return apply_terms(folder, terms, true, event);
}
