// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cli/profile_options.h"

#include <errno.h>
#include <string.h>

#include "base/io.h"
#include "base/text.h"
#include "perfdata/reader.h"

static const struct {
	const char *names[5]; /* the first is its own, and all are endings */
} formats[] = {
	[FORMAT_TEXT] = { { "text", "txt" } },
	[FORMAT_JSON] = { { "json" } },
	[FORMAT_SVG] = { { "svg" } },
	[FORMAT_FOLDED] = { { "folded", "collapsed", "stacks" } },
	[FORMAT_PPROF] = { { "pprof", "gz", "pb", "prof" } },
	[FORMAT_MARKDOWN] = { { "markdown", "md" } },
};

static struct profile_settings *of(void *settings)
{
	return settings;
}

static enum output_format find_format(const char *word)
{
	for (size_t i = FORMAT_TEXT; i < ARRAY_SIZE(formats); i++) {
		for (const char *const *name = formats[i].names; *name; name++) {
			if (text_is(word, *name))
				return i;
		}
	}
	return 0;
}

PROFILE_VALUE(format)
{
	of(settings)->format = find_format(value);
	return of(settings)->format ? nullptr : error_new("'%s' is no format; see --help", value);
}

PROFILE_VALUE(top)
{
	int64_t top;

	TRY(parse_number(value, 0, INT32_MAX, &top));
	of(settings)->top = top ? (size_t)top : SIZE_MAX;
	return nullptr;
}

PROFILE_VALUE(time)
{
	static const char *const names[] = { "cpu",    "waiting", "wall",
					     "on-cpu", "off-cpu", "wall-clock" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_is(value, names[i])) {
			of(settings)->selection.time = TIME_CPU + i % TIME_WALL;
			return nullptr;
		}
	}
	return error_new("'%s' is not cpu, waiting or wall", value);
}

PROFILE_VALUE(pids)
{
	return pids_parse(&of(settings)->selection.pids, value);
}

PROFILE_VALUE(tids)
{
	return pids_parse(&of(settings)->selection.tids, value);
}

PROFILE_VALUE(comms)
{
	AUTO_FREE char *copy = must(strdup(value));

	for (char *rest = copy; rest;)
		words_add(&of(settings)->selection.comms, text_trim(strsep(&rest, ",")));
	return nullptr;
}

/* A function's name may have commas. */
PROFILE_VALUE(excluded)
{
	words_add(&of(settings)->selection.excluded, value);
	return nullptr;
}

PROFILE_VALUE(from)
{
	return parse_seconds(value, &of(settings)->selection.from);
}

PROFILE_VALUE(to)
{
	TRY(parse_seconds(value, &of(settings)->selection.to));
	return of(settings)->selection.to ? nullptr : error_new("give a time above 0");
}

struct error *profile_settings_complete(struct profile_settings *settings, unsigned allowed,
					size_t usual_top)
{
	const char *ending = settings->output ? strrchr(basename(settings->output), '.') : nullptr;
	struct selection *selection = &settings->selection;

	if (settings->output && !strcmp(settings->output, "-"))
		settings->output = nullptr;
	settings->format = settings->format ?: ending ? find_format(ending + 1) : FORMAT_TEXT;
	if (!settings->format)
		return error_new("the ending %s names no format; give one with --format", ending);
	if (!(allowed >> settings->format & 1))
		return error_new("this command does not write %s; see --help",
				 *formats[settings->format].names);
	if (settings->format == FORMAT_PPROF && !settings->output && isatty(STDOUT_FILENO))
		return error_new("pprof is not for a terminal; give a file with -o");
	if (selection->to && selection->to <= selection->from)
		return error_new("--to must be after --from");
	settings->top = settings->top ?: settings->format == FORMAT_JSON ? SIZE_MAX : usual_top;
	selection->detail = settings->no_inline ? DETAIL_FUNCTIONS : DETAIL_INLINED;
	pids_sort(&selection->pids);
	pids_sort(&selection->tids);
	return nullptr;
}

struct error *check_output(const struct profile_settings *settings, const char *input)
{
	struct stat output, source;

	if (settings->output && (is_recording_file(settings->output) ||
				 (!stat(settings->output, &output) && S_ISREG(output.st_mode) &&
				  !stat(input, &source) && same_inode(&output, &source))))
		return error_new("-o would overwrite the profile %s; name another file",
				 settings->output);
	return nullptr;
}

struct error *write_output(const struct profile_settings *settings,
			   void (*write)(FILE *out, void *context), void *context)
{
	FILE *out = settings->output ? fopen(settings->output, "we") : stdout;

	if (!out)
		return error_errno(errno, "cannot create %s", settings->output);
	write(out, context);
	if (settings->output && (ferror(out) | fclose(out)))
		return error_errno(errno, "cannot write %s", settings->output);
	return nullptr;
}
