// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/record.h"
#include "compare/comparison.h"
#include "compare/stopwatch.h"
#include "events/syntax.h"
#include "perfdata/reader.h"

#define DEFAULT_RUNS 5
#define MAX_RUNS 10000

struct settings {
	struct comparison comparison;
	struct record_settings record; /* only to check the record options, and see what is unset */
	const char *stopwatch;
	bool json;
};

#define SETS(member) OPTION_FIELD(struct settings, member)

static struct error *set_runs(void *settings, const char *value)
{
	int64_t runs;

	TRY(parse_number(value, 1, MAX_RUNS, &runs));
	((struct settings *)settings)->comparison.runs = runs;
	return nullptr;
}

static struct error *set_flows(void *settings, const char *value)
{
	struct flow_results *flows = ((struct settings *)settings)->comparison.flows;
	AUTO_FREE char *copy = must(strdup(value));

	for (enum flow flow = FLOW_PERF; flow < FLOWS; flow++)
		flows[flow].left_out = true;
	for (char *rest = copy; rest;) {
		const char *key = strsep(&rest, ",");
		enum flow flow = 0;

		while (flow < FLOWS && !text_is(key, flow_key(flow)))
			flow++;
		if (flow == FLOWS)
			return error_new("'%s' is not perf, pipe_inject, then_inject or fastest",
					 key);
		flows[flow].left_out = false;
	}
	return nullptr;
}

static const struct option_spec options[] = {
	{ "runs", 0, "N", "runs of each flow, after a warm-up (default: 5)", set_runs },
	{ "perf", 0, "PATH", "the perf to compare with", SETS(comparison.trials.perf) },
	{ "flows", 0, "LIST", "of perf, pipe_inject, then_inject and fastest", set_flows },
	{ "cold", 0, nullptr, "empty the caches of binaries before each run",
	  SETS(comparison.cold) },
	{ "json", 0, nullptr, "print JSON", SETS(json) },
	{ "stopwatch", 0, "FILE", SETS(stopwatch) },
};

static struct error *take_record_option(void *context, const struct option_spec *spec,
					const char *value)
{
	struct settings *settings = context;
	struct comparison *comparison = &settings->comparison;
	AUTO_FREE char *word =
		!strcmp(spec->name, "stacks")
			? format("-g")
			: format("--%s%s%s", spec->name, value ? "=" : "", value ?: "");

	if (!strcmp(spec->name, "output") && value && !strcmp(value, "-")) {
		comparison->trials.pipe = true;
		return nullptr;
	}
	if (spec->compared == FOR_NONE)
		return error_new("compare keeps every run alike and in a scratch folder; drop it");
	TRY(option_apply(spec, &settings->record, value));

	bool only_ours = !strcmp(spec->name, "call-graph") &&
			 settings->record.sampling.call_graph == CALL_GRAPH_UNWIND;

	words_add(spec->compared == FOR_ALL && !only_ours ? &comparison->trials.shared_options
							  : &comparison->trials.bidrec_options,
		  word);
	return nullptr;
}

static void free_settings(struct settings *settings)
{
	comparison_free(&settings->comparison);
	record_settings_free(&settings->record);
}

/* perf's defaults are not bidrec's, so both are told. The event comes first, as -G needs. */
static void state_defaults(struct settings *settings)
{
	struct words *shared = &settings->comparison.trials.shared_options;
	AUTO(words_free) struct words given = TAKE(*shared, (struct words){});
	AUTO_FREE char *frequency = format("--freq=%d", DEFAULT_FREQUENCY);
	const struct sampling *sampling = &settings->record.sampling;
	AUTO_FREE char *dwarf = sampling->stack_size
					? format("--call-graph=dwarf,%u", sampling->stack_size)
					: format("--call-graph=dwarf");

	/* That is how perf gets the stacks that -g gives. */
	if (sampling->call_graph == CALL_GRAPH_UNWIND ||
	    (settings->record.wants_stacks && !sampling->call_graph))
		words_add(&settings->comparison.trials.perf_options, dwarf);
	if (settings->record.target.processes.count)
		words_add(&settings->comparison.trials.bidrec_options, "--new-children-only");
	if (!settings->record.events.count)
		words_add(shared, "--event=" DEFAULT_EVENT);
	if (!settings->record.sampling.frequency && !settings->record.sampling.period)
		words_add(shared, frequency);
	words_add_all(shared, given.values);
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	AUTO(free_settings)
	struct settings settings = { { .trials.perf = "perf", .runs = DEFAULT_RUNS },
				     record_defaults() };
	int first;

	(void)all, (void)status;
	TRY(options_parse(&compare_command, argc, argv, &settings, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (first == argc)
		return error_new("give the command to compare on: bidrec compare -- COMMAND");
	if (is_recording_file(argv[first]))
		return error_new("compare times a command; to compare recordings, use: bidrec diff "
				 "BASE NEW");
	if (settings.stopwatch)
		return stopwatch_run(settings.stopwatch, argv + first);
	settings.comparison.trials.command = argv + first;
	state_defaults(&settings);
	TRY(comparison_run(&settings.comparison));
	(settings.json ? comparison_print_json : comparison_print)(&settings.comparison);
	return nullptr;
}

const struct command compare_command = {
	"compare",
	"[OPTIONS] [RECORD OPTIONS] -- COMMAND...",
	"Time a command bare, under bidrec and under perf's flows.",
	options,
	ARRAY_SIZE(options),
	.runs_command = true,
	run,
	&record_command,
	take_record_option,
};
