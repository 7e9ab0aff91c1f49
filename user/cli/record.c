// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/perf_config.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/record.h"
#include "cli/record_values.h"
#include "events/syntax.h"
#include "output/backlog.h"
#include "output/writer.h"
#include "record/record.h"

#define DEFAULT_STORE_LIMIT GIB

#define SETS(member) OPTION_FIELD(struct record_settings, member)
#define SAME_ANYWAY(name, letter, argument) { name, letter, argument }
#define REFUSED(name, letter, reason) { name, letter, .refusal = (reason) }

#define NO_FIELD "samples cannot hold that; use perf record"
#define NO_RECORDS "bidrec does not write those records; use perf record"
#define NO_TRACING "bidrec records no hardware traces; use perf record"
#define NO_MODE "bidrec has no such mode; use perf record"

/* clang-format off */
static const struct option_spec options[] = {
	{ .heading = "What to record" },
	{ "pid", 'p', "PID,...", "running processes, with all their descendants", set_pids, .compared = FOR_ALL },
	{ "new-children-only", 0, nullptr, "with -p: not those that are running already", SETS(target.new_children_only) },
	{ "tid", 't', "TID,...", "running threads", set_tids, .compared = FOR_ALL },
	{ "uid", 'u', "USER", "the user's running processes", SETS(target.user), .compared = FOR_ALL },
	{ "all-cpus", 'a', nullptr, "the whole machine", SETS(target.all_cpus), .compared = FOR_ALL },
	{ "cpu", 'C', "LIST", "only these CPUs; alone, all that runs on them", SETS(target.cpus), .compared = FOR_ALL },
	{ "cgroup", 'G', "NAME,...", "a cgroup (v2), or one for each event", set_cgroups, .compared = FOR_ALL },
	{ "no-inherit", 'i', nullptr, "leave out new threads and children", SETS(target.no_inherit), .compared = FOR_ALL },
	{ "run-as", 0, "USER", "run the command as USER, who gets the files", set_run_as, .compared = FOR_NONE },
	{ "source", 0, "NAME", "auto, bpf, tracepoint, fentry or sideband", set_source },

	{ .heading = "Samples" },
	{ "event", 'e', "EVENTS", "what to sample (default: cpu-clock)", set_events, .compared = FOR_ALL },
	{ "filter", 0, "CONDITION", "for the tracepoints of the last -e", set_filter, .compared = FOR_ALL },
	{ "exclude-perf", 0, nullptr, "leave bidrec itself out of those", set_exclude_self, .compared = FOR_ALL },
	{ "off-cpu", 0, nullptr, "also the time that threads wait, by stack", SETS(sampling.off_cpu), .compared = FOR_NONE },
	{ "off-cpu-thresh", 0, "MS", "never sample waits this long (default: 500)", set_exact_waits, .compared = FOR_NONE },
	{ "freq", 'F', "HZ", "samples a second, or max (default: 4000)", set_frequency, .compared = FOR_ALL },
	{ "strict-freq", 0, nullptr, "fail rather than sample slower", SETS(sampling.strict_frequency), .compared = FOR_ALL },
	{ "count", 'c', "N", "sample every N events", set_period, .compared = FOR_ALL },
	{ "stacks", 'g', nullptr, "whole call stacks, unwound while recording", SETS(wants_stacks), .compared = FOR_ALL },
	{ "call-graph", 0, "MODE", "unwind[,SIZE], fp[,DEPTH], dwarf[,SIZE] or lbr", set_call_graph, .compared = FOR_ALL },
	{ "full-dumps", 0, nullptr, "with dwarf: keep all that is on the stack", SETS(sampling.full_dumps) },
	{ "user-callchains", 0, nullptr, "only the user part of stacks", SETS(sampling.user_callchains), .compared = FOR_ALL },
	{ "kernel-callchains", 0, nullptr, "only the kernel part", SETS(sampling.kernel_callchains), .compared = FOR_ALL },
	{ "all-user", 0, nullptr, "as :u on every event", SETS(sampling.all_user), .compared = FOR_ALL },
	{ "all-kernel", 0, nullptr, "as :k on every event", SETS(sampling.all_kernel), .compared = FOR_ALL },
	{ "branch-any", 'b', nullptr, "the last branches taken", set_any_branch, .undo = unset_branches, .compared = FOR_ALL },
	{ "branch-filter", 'j', "KINDS", "the last branches of these kinds", set_branch_filter, .compared = FOR_ALL },
	{ "sample-cpu", 0, nullptr, "the CPU of each sample", SETS(sampling.sample_cpu), .compared = FOR_ALL },
	{ "switch-events", 0, nullptr, "context switches too", SETS(sampling.switch_events), .compared = FOR_ALL },
	{ "clockid", 'k', "CLOCK", "mono, which is always the clock", set_clock, .compared = FOR_ALL },
	{ "mmap-pages", 'm', "PAGES", "the size of each CPU's ring", set_ring_size, .compared = FOR_ALL },
	{ "no-samples", 'n', nullptr, "mappings and tasks alone", SETS(no_samples), .compared = FOR_NONE },
	{ "delay", 'D', "MS", "start sampling later; -1: on --control's word", set_delay, .compared = FOR_ALL },
	{ "duration", 0, "TIME", "stop after this long, such as 10s or 2m", set_duration, .compared = FOR_NONE },
	{ "control", 0, "CHANNEL", "take commands: fifo:CTL[,ACK] or fd:CTL[,ACK]", SETS(control), .compared = FOR_NONE },

	{ .heading = "More fields in each sample" },
	{ "raw-samples", 'R', nullptr, "the event's raw record", set_raw, .compared = FOR_ALL },
	{ "data", 'd', nullptr, "the address of the data", set_data, .compared = FOR_ALL },
	{ "phys-data", 0, nullptr, "its physical address", set_physical, .compared = FOR_ALL },
	{ "data-page-size", 0, nullptr, "the size of its page", set_data_page, .compared = FOR_ALL },
	{ "code-page-size", 0, nullptr, "the size of the code's page", set_code_page, .compared = FOR_ALL },
	{ "weight", 'W', nullptr, "the weight that the PMU gives", set_weight, .compared = FOR_ALL },
	{ "period", 'P', nullptr, "the period, even with -c", set_period_field, .compared = FOR_ALL },
	{ "intr-regs", 'I', "[NAMES]", "the registers at the interrupt", set_interrupted_registers, .compared = FOR_ALL },
	{ "user-regs", 0, "[NAMES]", "the registers in user space", set_user_registers, .compared = FOR_ALL },
	{ .heading = "Output" },
	{ "output", 'o', "FILE", "default: perf.data; - is a pipe", SETS(output), .compared = FOR_NONE },
	{ "compression-level", 'z', "[LEVEL]", "zstd, 1 to 22 (on by default)", set_level, .undo = unset_level },
	{ "no-compress", 0, nullptr, "write plain records", set_no_compress },
	{ "mmap-flush", 0, "SIZE", "write once this much has gathered", set_flush_size },
	{ "max-backlog", 0, "SIZE", "hold this much for a slow output", set_backlog_limit },
	{ "max-size", 0, "SIZE", "stop once this much is written", set_max_size },
	{ "switch-output", 0, "[WHEN]", "a new file by time, size or signal", set_switch_output, .undo = unset_switch_output },
	{ "switch-max-files", 0, "N", "keep only the last N of those", set_max_files },
	{ "timestamp-filename", 0, nullptr, "add the time to the name", SETS(rotation.timestamped) },
	{ "threads", 0, "[SPEC]", "drain on several threads, into a directory", set_threads, .undo = unset_threads },

	{ .heading = "Ids and symbols" },
	{ "no-buildid", 'B', nullptr, "record no ids", SETS(no_ids) },
	{ "buildid-mmap", 0, nullptr, "with -B: keep the ids, as perf does", SETS(ids_anyway) },
	{ "no-buildid-cache", 'N', nullptr, "store no binaries", SETS(no_store) },
	{ "buildid-dir", 0, "DIR", "the symbol store (default: ~/.debug)", SETS(store), .compared = FOR_NONE },
	{ "bundle", 0, "DIR", "also gather all that this recording needs", SETS(bundle), .compared = FOR_NONE },
	{ "jit", 0, nullptr, "have Node.js, Python, Java and .NET name their code", SETS(jit), .compared = FOR_NONE },
	{ "store-limit", 0, "SIZE", "the most that one run stores (default: 1G)", set_store_limit },

	{ .heading = "Reporting" },
	{ "summary", 0, "FILE", "write the summary as JSON", SETS(summary), .compared = FOR_NONE },
	{ "strict", 0, nullptr, "fail on a loss or an empty profile", SETS(strict) },
	{ "quiet", 'q', nullptr, "print only errors", set_quiet, .undo = unset_log_level },
	{ "verbose", 'v', nullptr, "print the attrs and the verifier's log", set_verbose, .undo = unset_log_level },

	SAME_ANYWAY("aio", 0, "[N]"),
	SAME_ANYWAY("buildid-all", 0, nullptr),
	SAME_ANYWAY("no-bpf-event", 0, nullptr),
	SAME_ANYWAY("num-thread-synthesize", 0, "N"),
	SAME_ANYWAY("proc-map-timeout", 0, "MS"),
	SAME_ANYWAY("timestamp", 'T', nullptr),
	SAME_ANYWAY("timestamp-boundary", 0, nullptr),

	REFUSED("affinity", 0, "use --threads"),
	REFUSED("all-cgroups", 0, NO_RECORDS),
	REFUSED("aux-sample", 0, NO_TRACING),
	REFUSED("clang-opt", 0, NO_MODE),
	REFUSED("clang-path", 0, NO_MODE),
	REFUSED("data-mmap", 0, NO_RECORDS),
	REFUSED("debuginfod", 0, "bidrec report does the fetching"),
	REFUSED("dry-run", 0, "use bidrec doctor"),
	REFUSED("group", 0, "write -e '{a,b}'"),
	REFUSED("kcore", 0, NO_MODE),
	REFUSED("latency", 0, "use --switch-events"),
	REFUSED("namespaces", 0, NO_RECORDS),
	REFUSED("no-buffering", 0, "use --mmap-flush 1"),
	REFUSED("overwrite", 0, "use --switch-output with --switch-max-files"),
	REFUSED("per-thread", 0, "use -t, or --no-inherit"),
	REFUSED("realtime", 'r', "run bidrec under chrt"),
	REFUSED("running-time", 0, NO_FIELD),
	REFUSED("sample-identifier", 0, "samples hold it when there are several events"),
	REFUSED("sample-mem-info", 0, NO_FIELD),
	REFUSED("setup-filter", 0, NO_MODE),
	REFUSED("snapshot", 'S', NO_TRACING),
	REFUSED("stat", 's', NO_RECORDS),
	REFUSED("switch-output-event", 0, NO_MODE),
	REFUSED("synth", 0, NO_MODE),
	REFUSED("tail-synthesize", 0, NO_MODE),
	REFUSED("transaction", 0, NO_FIELD),
	REFUSED("vmlinux", 0, "give it to perf report"),
};
/* clang-format on */

struct record_settings record_defaults(void)
{
	return (struct record_settings){
		.output = DEFAULT_RECORDING,
		.level = compression_version() ? COMPRESSION_DEFAULT_LEVEL : 0,
		.flush_size = WRITER_DEFAULT_FLUSH_SIZE,
		.backlog_limit = BACKLOG_DEFAULT_LIMIT,
		.store_limit = DEFAULT_STORE_LIMIT,
		.exact_waits = 500 * MILLISECOND,
	};
}

void record_settings_free(struct record_settings *settings)
{
	pids_free(&settings->target.processes);
	pids_free(&settings->target.threads);
	event_list_free(&settings->events);
	user_destroy(settings->run_as);
	free(settings->target.cgroups);
	free(settings->toggles);
}

static void show_attr(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	log_debug("attr %s: type=%u config=%#llx config1=%#llx config2=%#llx freq=%u "
		  "sample_period=%llu sample_type=%#llx exclude_user=%u exclude_kernel=%u "
		  "exclude_hv=%u exclude_idle=%u exclude_host=%u precise_ip=%u pinned=%u "
		  "exclusive=%u branch_sample_type=%#llx sample_regs_user=%#llx "
		  "sample_stack_user=%u",
		  event->name, attr->type, attr->config, attr->config1, attr->config2, attr->freq,
		  attr->sample_period, attr->sample_type, attr->exclude_user, attr->exclude_kernel,
		  attr->exclude_hv, attr->exclude_idle, attr->exclude_host, attr->precise_ip,
		  attr->pinned, attr->exclusive, attr->branch_sample_type, attr->sample_regs_user,
		  attr->sample_stack_user);
}

/* As in perf, the narrowest of several targets counts. */
static void narrow_target(struct target_settings *target)
{
	bool has_tasks = target->processes.count || target->threads.count;

	if (has_tasks && TAKE_PTR(target->user))
		log_warning("-p and -t override -u");
	if ((has_tasks || target->user) && TAKE(target->all_cpus, false))
		log_warning("-p, -t and -u override -a");
}

/* As in perf, its configuration says what kind of stack -g means. */
static struct error *choose_call_graph(struct record_settings *settings)
{
	if (!settings->wants_stacks || settings->sampling.call_graph)
		return nullptr;

	AUTO_FREE char *mode = perf_config_get(getenv("HOME"), "call-graph.record-mode");
	AUTO_FREE char *size = perf_config_get(getenv("HOME"), "call-graph.dump-size");
	AUTO_FREE char *text = mode && size && text_is(mode, "dwarf")
				       ? format("dwarf,%s", size)
				       : format("%s", mode ?: "unwind");

	return error_prefix(sampling_parse_call_graph(&settings->sampling, text),
			    "call-graph.record-mode in perf's configuration");
}

static struct error *choose_events(struct record_settings *settings)
{
	const struct target_settings *target = &settings->target;
	struct cpus chosen = {};

	if (settings->no_samples)
		event_list_free(&settings->events);
	if (!settings->events.count)
		TRY(set_events(settings, settings->no_samples ? "dummy" : DEFAULT_EVENT));
	if (target->cpus && !target->cgroups) {
		TRY(error_prefix(cpus_parse(target->cpus, &chosen), "-C"));
		event_list_keep_for(&settings->events, &chosen);
	}
	settings->sampling.sample_cpu |= target->all_cpus || target->cpus || target->cgroups;
	if (settings->sampling.off_cpu && settings->no_samples)
		return error_new(
			"--off-cpu takes samples, and -n turns them off; drop one of them");
	settings->wants_stacks |= settings->sampling.off_cpu;
	TRY(choose_call_graph(settings));
	if (settings->sampling.full_dumps && settings->sampling.call_graph == CALL_GRAPH_UNWIND)
		return error_new("--full-dumps is for --call-graph dwarf; -g writes no dumps");
	TRY(sampling_apply(&settings->sampling, &settings->events));
	for (size_t i = 0; i < settings->events.count; i++)
		show_attr(&settings->events.events[i]);
	return nullptr;
}

static struct error *complete(struct record_settings *settings)
{
	narrow_target(&settings->target);
	settings->no_store |= settings->no_ids;
	settings->no_ids &= !settings->ids_anyway;
	if (settings->no_ids && settings->bundle)
		return error_new("--bundle needs ids, and -B turns them off; drop one of them");
	if (settings->jit && !settings->command)
		return error_new("--jit is for a command; the names of a running runtime are taken "
				 "anyway, if it writes them");
	if (settings->rotation.max_files && !settings->rotation.timestamped)
		return error_new("--switch-max-files needs --switch-output");
	TRY(choose_events(settings));
	return nullptr;
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	AUTO(record_settings_free) struct record_settings settings = record_defaults();
	int first;

	TRY(options_parse(&record_command, argc, argv, &settings, &first));
	if (first == OPTIONS_ANSWERED) {
		print_commands(all);
		return nullptr;
	}
	/* The header's command line starts with the program, even before the word "record". */
	settings.argv = argv[0] == program_invocation_name ? argv : argv - 1;
	settings.command = first < argc ? argv + first : nullptr;
	if (settings.command && argv == settings.argv && is_command(all, argv[first]) &&
	    strcmp(argv[first - 1], "--"))
		return error_new(
			"'%s' is a command, and must come first; to record a program of that "
			"name, put -- before it",
			argv[first]);
	TRY(complete(&settings));
	return record(&settings, status);
}

const struct command record_command = {
	"record",
	"[OPTIONS] [--] COMMAND...\n   or: bidrec record [OPTIONS] -p PID,... [-- COMMAND...]",
	"Record a profile that perf reads.",
	options,
	ARRAY_SIZE(options),
	.runs_command = true,
	run,
};
