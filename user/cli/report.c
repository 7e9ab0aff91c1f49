// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/log.h"
#include "cli/commands.h"
#include "cli/profile_options.h"
#include "profile/flame_graph.h"
#include "profile/folded.h"
#include "profile/load.h"
#include "profile/pprof.h"
#include "profile/table_output.h"

#define USUAL_TOP 25
#define FORMATS (~(1U << FORMAT_MARKDOWN))

struct report {
	struct profile_settings settings;
	const char *input, *callee;
	enum grouping grouping;
	struct profile profile;
	struct table table;
};

static struct error *set_grouping(void *settings, const char *value)
{
	static const char *const names[][2] = { { "function", "symbol" },
						{ "line", "srcline" },
						{ "binary", "dso" },
						{ "process", "pid" },
						{ "thread", "tid" } };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_is(value, names[i][0]) || text_is(value, names[i][1])) {
			((struct report *)settings)->grouping = i;
			return nullptr;
		}
	}
	return error_new("'%s' is not function, line, binary, process or thread", value);
}

static const struct option_spec options[] = {
	{ .heading = "Tables" },
	{ "by", 0, "WHAT", "function, line, binary, process or thread", set_grouping },
	{ "callers", 0, "FUNCTION", "who calls it; * is a wildcard",
	  OPTION_FIELD(struct report, callee) },
	PROFILE_OPTIONS("text, json, folded, svg or pprof"),
	{ "input", 'i', "FILE", OPTION_FIELD(struct report, input) },
	{ "stdio" },
	{ "force", 'f' },
};

static void write_flame_graph(FILE *out, const struct report *report)
{
	const struct profile *profile = &report->profile;
	AUTO(paths_free) struct paths paths = {};
	AUTO_FREE char *name = text_escape(basename(report->input));
	AUTO_FREE char *title = format("%s: %s of %s", name,
				       value_text(profile->is_time, profile->total.value).text,
				       profile->event ?: "an unknown event");

	paths_add(&paths, profile);
	paths_sort(&paths);
	flame_graph_write(out, &(struct flame_graph){ title, profile->is_time }, &paths);
}

static void write_report(FILE *out, void *context)
{
	struct report *report = context;
	enum output_format format = report->settings.format;

	if (format == FORMAT_TEXT)
		table_write_text(out, &report->table, &report->profile, report->settings.top);
	else if (format == FORMAT_JSON)
		table_write_json(out, &report->table, &report->profile, report->settings.top);
	else if (format == FORMAT_FOLDED)
		folded_write(out, &report->profile);
	else if (format == FORMAT_PPROF)
		pprof_write(out, &report->profile);
	else
		write_flame_graph(out, report);
}

static void free_report(struct report *report)
{
	selection_free(&report->settings.selection);
	profile_free(&report->profile);
	table_free(&report->table);
}

static bool is_table(const struct report *report)
{
	return report->settings.format <= FORMAT_JSON;
}

static struct error *complete(struct report *report)
{
	struct selection *selection = &report->settings.selection;

	TRY(profile_settings_complete(&report->settings, FORMATS, USUAL_TOP));
	if (report->callee && report->grouping)
		return error_new("--callers and --by are two tables; give one of them");
	if (!is_table(report) && (report->callee || report->grouping))
		return error_new("--by and --callers are for text and JSON");
	if (report->callee)
		report->grouping = BY_CALLER;
	selection->keeps_tids = report->grouping == BY_THREAD;
	selection->keeps_pids = report->grouping == BY_PROCESS || selection->keeps_tids;
	if (report->grouping == BY_LINE ||
	    (report->settings.format == FORMAT_PPROF && selection->detail))
		selection->detail = DETAIL_LINES;
	else if (report->grouping != BY_FUNCTION && report->grouping != BY_CALLER)
		selection->detail = DETAIL_FUNCTIONS;
	return check_output(&report->settings, report->input);
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	AUTO(free_report) struct report report = { .profile = profile_new() };
	int first;

	(void)all, (void)status;
	TRY(options_parse(&report_command, argc, argv, &report, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (argc - first > !report.input)
		return error_new(
			"give one recording: bidrec report FILE; bidrec diff compares two");
	report.input = report.input ?: argv[first] ?: DEFAULT_RECORDING;
	TRY(complete(&report));
	TRY(profile_load(&report.profile, report.input, &report.settings.selection));
	if (!(report.profile.total.value > 0))
		words_add(&report.profile.notes,
			  "there are no samples, or none of those that were chosen");
	if (is_table(&report))
		TRY(table_make(&report.table, &report.profile, report.grouping, report.callee));
	for (size_t i = 0; !is_table(&report) && i < report.profile.notes.count; i++)
		log_warning("%s", report.profile.notes.values[i]);
	return write_output(&report.settings, write_report, &report);
}

const struct command report_command = {
	"report", "[OPTIONS] [FILE]",  "Show where the time went: a table, a flame graph or pprof.",
	options,  ARRAY_SIZE(options), .run = run,
};
