// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <glob.h>
#include <math.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/profile_options.h"
#include "profile/difference_output.h"
#include "profile/load.h"

#define USUAL_TOP 15
#define FORMATS (~(1U << FORMAT_FOLDED | 1U << FORMAT_PPROF))
#define EXIT_SLOWER 1

struct diff {
	struct profile_settings settings;
	struct difference difference;
};

static struct error *set_limit(void *settings, const char *value)
{
	char *end;
	double percent = strtod(value, &end);

	if (end == value || !(text_is(end, "") || text_is(end, "%")) ||
	    !(percent >= 0 && percent < 1e6))
		return error_new("'%s' is not a percentage; write it like 5 or 2.5%%", value);
	((struct diff *)settings)->difference.limit = percent / 100;
	return nullptr;
}

static const struct option_spec options[] = {
	{ .heading = "The gate" },
	{ "fail-above", 0, "PERCENT", "exit 1 if a function grew by this much of all", set_limit },
	PROFILE_OPTIONS("text, json, markdown or svg"),
};

static void write_difference(FILE *out, void *context)
{
	const struct diff *diff = context;
	enum output_format format = diff->settings.format;

	if (format == FORMAT_TEXT)
		difference_write_text(out, &diff->difference, diff->settings.top);
	else if (format == FORMAT_MARKDOWN)
		difference_write_markdown(out, &diff->difference, diff->settings.top);
	else if (format == FORMAT_JSON)
		difference_write_json(out, &diff->difference, diff->settings.top);
	else
		difference_write_svg(out, &diff->difference);
}

static void free_diff(struct diff *diff)
{
	selection_free(&diff->settings.selection);
	difference_free(&diff->difference);
}

/* A file; or several, with commas between them or as a shell pattern. */
static void list_files(const char *operand, struct words *files)
{
	AUTO_FREE char *copy = must(strdup(operand));

	if (!access(operand, F_OK)) {
		words_add(files, operand);
		return;
	}
	for (char *rest = copy; rest;) {
		AUTO(globfree) glob_t found = {};

		glob(text_trim(strsep(&rest, ",")), GLOB_NOCHECK, nullptr, &found);
		words_add_all(files, found.gl_pathv);
	}
}

static struct error *load_side(struct diff *diff, enum side side, const char *operand)
{
	AUTO(words_free) struct words files = {};
	struct difference *difference = &diff->difference;

	list_files(operand, &files);
	for (size_t i = 0; i < files.count; i++) {
		struct profile *profile =
			APPEND(difference->profiles[side], difference->counts[side]);

		*profile = profile_new();
		TRY(check_output(&diff->settings, files.values[i]));
		TRY(profile_load(profile, files.values[i], &diff->settings.selection));
		if (!(profile->total.value > 0))
			return error_new("%s has no samples, so nothing can be told",
					 files.values[i]);
	}
	return files.count ? nullptr : error_new("'%s' names no file", operand);
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	AUTO(free_diff) struct diff diff = { .difference.limit = NAN };
	const struct difference *difference = &diff.difference;
	int first;

	(void)all;
	TRY(options_parse(&diff_command, argc, argv, &diff, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (argc != first && argc - first != 2)
		return error_new("give two sides: bidrec diff BASE NEW; for several profiles on a "
				 "side, write A,B,C or quote a pattern");
	TRY(profile_settings_complete(&diff.settings, FORMATS, USUAL_TOP));
	TRY(load_side(&diff, SIDE_BASE, argc > first ? argv[first] : DEFAULT_RECORDING ".old"));
	TRY(load_side(&diff, SIDE_NEW, argc > first ? argv[first + 1] : DEFAULT_RECORDING));
	TRY(difference_find(&diff.difference));
	TRY(write_output(&diff.settings, write_difference, &diff));
	if (difference->failures && diff.settings.output)
		log_error("%.200s is slower; see %s", difference->changes->name,
			  diff.settings.output);
	*status = difference->failures ? EXIT_SLOWER : 0;
	return nullptr;
}

const struct command diff_command = {
	"diff",
	"[OPTIONS] BASE NEW",
	"Show which functions got slower or faster, and gate on that.",
	options,
	ARRAY_SIZE(options),
	.run = run,
};
