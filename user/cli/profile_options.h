/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What `report` and `diff` have in common: choosing samples, a format and an output. */
#pragma once

#include "cli/options.h"
#include "profile/selection.h"

enum output_format {
	FORMAT_TEXT = 1,
	FORMAT_JSON,
	FORMAT_SVG,
	FORMAT_FOLDED,
	FORMAT_PPROF,
	FORMAT_MARKDOWN,
};

/* The settings of both commands start with this. */
struct profile_settings {
	struct selection selection;
	enum output_format format;
	const char *output;
	size_t top; /* 0: not given */
	bool no_inline;
};

#define PROFILE_VALUE(name)                                                                        \
	[[nodiscard]] struct error *choose_##name(void *settings, const char *value)

PROFILE_VALUE(format);
PROFILE_VALUE(top);
PROFILE_VALUE(time);
PROFILE_VALUE(pids);
PROFILE_VALUE(tids);
PROFILE_VALUE(comms);
PROFILE_VALUE(excluded);
PROFILE_VALUE(from);
PROFILE_VALUE(to);

#define PROFILE_SETS(member) OPTION_FIELD(struct profile_settings, member)

/* clang-format off */
#define PROFILE_OPTIONS(formats) \
	{ .heading = "Output" }, \
	{ "format", 0, "NAME", formats, choose_format }, \
	{ "output", 'o', "FILE", "its ending chooses the format", PROFILE_SETS(output) }, \
	{ "top", 0, "N", "show this many rows; 0 for all", choose_top }, \
	{ "no-inline", 0, nullptr, "leave out inlined functions", PROFILE_SETS(no_inline) }, \
	{ "buildid-dir", 0, "DIR", "a store or a bundle to look in first", PROFILE_SETS(selection.store) }, \
	{ .heading = "Which samples" }, \
	{ "event", 'e', "NAME", "default: the first", PROFILE_SETS(selection.event) }, \
	{ "show", 0, "TIME", "after --off-cpu: cpu, waiting or wall (default)", choose_time }, \
	{ "no-idle", 0, nullptr, "leave out the threads that only waited", PROFILE_SETS(selection.no_idle) }, \
	{ "pid", 'p', "PID,...", "these processes", choose_pids }, \
	{ "tid", 't', "TID,...", "these threads", choose_tids }, \
	{ "comm", 'c', "NAME,...", "threads of these names; * is a wildcard", choose_comms }, \
	{ "exclude", 'x', "FUNCTION", "leave out the stacks that have it", choose_excluded }, \
	{ "from", 0, "TIME", "since the first sample, such as 1.5s", choose_from }, \
	{ "to", 0, "TIME", "the same", choose_to }
/* clang-format on */

/* Settles the format, which must have its bit in `allowed`, and the number of rows. */
[[nodiscard]] struct error *profile_settings_complete(struct profile_settings *settings,
						      unsigned allowed, size_t usual_top);

/* Fails if the output is that input, or another recording. */
[[nodiscard]] struct error *check_output(const struct profile_settings *settings,
					 const char *input);

/* Has `write` fill the output. */
[[nodiscard]] struct error *write_output(const struct profile_settings *settings,
					 void (*write)(FILE *out, void *context), void *context);
