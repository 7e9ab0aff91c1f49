// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "compare/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/json.h"
#include "base/text.h"
#include "compare/file_stats.h"
#include "compare/stopwatch.h"

struct trial {
	const struct trial_settings *settings;
	char *self, *cache, *result, *interim, *lap, *summary, *log;
	struct words first, second; /* a second program follows the first, or reads its output */
	bool piped;
	double *values;
};

static void free_trial(struct trial *trial)
{
	char *paths[] = { trial->self, trial->result,  trial->interim,
			  trial->lap,  trial->summary, trial->log };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		free(paths[i]);
	words_free(&trial->first);
	words_free(&trial->second);
}

static void plan_bidrec(struct trial *trial)
{
	trial->piped = trial->settings->pipe;
	words_add_all(&trial->first,
		      WORDS(trial->self, "record", "--buildid-dir", trial->cache, "--summary",
			    trial->summary, "-q", "-o", trial->piped ? "-" : trial->result));
	words_add_all(&trial->first, trial->settings->bidrec_options.values);
	if (trial->piped)
		words_add(&trial->second, "cat");
}

/* --no-bpf-event removes a wait of up to a second that has nothing to do with build-ids. */
static void plan_perf(struct trial *trial, enum flow flow)
{
	char *const *perf = WORDS((char *)trial->settings->perf, "--buildid-dir", trial->cache);
	char *handed_on = flow == FLOW_PERF_PIPE_INJECT ? "-" : trial->interim;
	bool injects = flow == FLOW_PERF_PIPE_INJECT || flow == FLOW_PERF_THEN_INJECT;

	trial->piped = flow == FLOW_PERF_PIPE_INJECT;
	words_add_all(&trial->first, perf);
	words_add_all(&trial->first,
		      WORDS("record", "--no-bpf-event", "-o", injects ? handed_on : trial->result));
	if (flow == FLOW_PERF_THEN_INJECT)
		words_add(&trial->first, "-B");
	if (flow == FLOW_PERF_FASTEST)
		words_add_all(&trial->first, WORDS("--buildid-mmap", "-B", "-N", "-z"));
	words_add_all(&trial->first, trial->settings->perf_options.values);
	if (!injects)
		return;
	words_add_all(&trial->second, perf);
	/* Asked to turn a pipe into a file, perf 7.2 damages the file's build-id table. */
	words_add_all(&trial->second, WORDS("inject", "-b", "-i", handed_on, "-o",
					    trial->piped ? "-" : trial->result));
}

static void plan(struct trial *trial, enum flow flow)
{
	if (flow == FLOW_BIDREC)
		plan_bidrec(trial);
	else if (flow != FLOW_BARE)
		plan_perf(trial, flow);
	if (flow != FLOW_BARE) {
		words_add_all(&trial->first, trial->settings->shared_options.values);
		words_add(&trial->first, "--");
	}
	words_add_all(&trial->first,
		      WORDS(trial->self, "compare", "--stopwatch", trial->lap, "--"));
	words_add_all(&trial->first, trial->settings->command);
}

/* `input` and `output` may be -1. */
static struct error *spawn(const struct trial *trial, char *const *argv, int input, int output,
			   pid_t *pid)
{
	AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t streams;

	posix_spawn_file_actions_init(&streams);
	posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, trial->log,
					 O_WRONLY | O_CREAT | O_APPEND, 0600);
	/* A recorder that writes to a pipe sends the command's output to stderr, so all do. */
	posix_spawn_file_actions_adddup2(&streams, output < 0 ? STDERR_FILENO : output,
					 STDOUT_FILENO);
	if (input >= 0)
		posix_spawn_file_actions_adddup2(&streams, input, STDIN_FILENO);

	int failure = posix_spawnp(pid, argv[0], &streams, nullptr, argv, environ);

	return failure ? error_errno(failure, "cannot run %s", argv[0]) : nullptr;
}

/* perf follows its complaint with a page of usage. */
static char *complaint(const struct trial *trial)
{
	AUTO_FREE char *log = read_text(trial->log);
	char *usage = log ? strstr(log, "\n Usage: ") : nullptr;

	if (usage)
		*usage = '\0';

	const char *text = log ? text_trim(log) : "", *last_line = strrchr(text, '\n');

	return format("%s%.200s", *text ? ": " : "", last_line ? last_line + 1 : text);
}

static double time_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct error *await(struct trial *trial, pid_t pid)
{
	double *memory = &trial->values[MEASURE_MEMORY];
	struct rusage usage;
	int status;

	if (wait4(pid, &status, 0, &usage) < 0)
		return error_errno(errno, "cannot wait for a process");
	trial->values[MEASURE_CPU] += time_of(usage.ru_utime) + time_of(usage.ru_stime);

	double peak = (double)usage.ru_maxrss * KIB;

	*memory = trial->piped ? *memory + peak : MAX(*memory, peak);
	if (!status)
		return nullptr;

	AUTO_FREE char *said = complaint(trial);

	return error_new("it failed%s", said);
}

static struct error *run_piped(struct trial *trial)
{
	AUTO_CLOSE int result = open(trial->result, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	pid_t writer, reader;
	int ends[2];

	if (result < 0)
		return error_errno(errno, "cannot write %s", trial->result);
	if (pipe2(ends, O_CLOEXEC))
		return error_errno(errno, "cannot create a pipe");
	{
		AUTO_CLOSE int input = ends[0];
		AUTO_CLOSE int output = ends[1];

		TRY(spawn(trial, trial->second.values, input, result, &reader));
		TRY(spawn(trial, trial->first.values, -1, output, &writer));
	}

	struct error *error = await(trial, writer);

	return error_first(error, await(trial, reader));
}

static struct error *run_programs(struct trial *trial)
{
	pid_t pid;

	if (trial->piped)
		return run_piped(trial);
	TRY(spawn(trial, trial->first.values, -1, -1, &pid));
	TRY(await(trial, pid));
	if (!trial->second.count)
		return nullptr;
	TRY(spawn(trial, trial->second.values, -1, -1, &pid));
	return await(trial, pid);
}

static struct error *time_programs(struct trial *trial)
{
	AUTO_BUFFER struct buffer bytes = {};
	double *values = trial->values;
	uint64_t started = clock_now();
	struct error *error = run_programs(trial);
	uint64_t ended = clock_now();

	while (waitpid(-1, nullptr, WNOHANG) > 0)
		;
	TRY(error);
	if (read_file(trial->lap, &bytes) || bytes.size != sizeof(struct lap))
		return error_new("the command did not run to its end");

	const struct lap *lap = (const void *)bytes.data;

	if (lap->status) {
		AUTO_FREE char *said = complaint(trial);

		return error_new("the command ended with status %d%s", lap->status, said);
	}
	values[MEASURE_START] = seconds(lap->started - started);
	values[MEASURE_COMMAND] = seconds(lap->ended - lap->started);
	values[MEASURE_STOP] = seconds(ended - lap->ended);
	values[MEASURE_TOTAL] = seconds(ended - started);
	values[MEASURE_CPU] = MAX(values[MEASURE_CPU] - seconds(lap->own_cpu), 0);
	return nullptr;
}

struct error *trial_run(const struct trial_settings *settings, enum flow flow, const char *folder,
			const char *cache, double values[MEASURES])
{
	AUTO(free_trial)
	struct trial trial = { settings,
			       realpath("/proc/self/exe", nullptr),
			       (char *)cache,
			       format("%s/result.data", folder),
			       format("%s/interim.data", folder),
			       format("%s/lap", folder),
			       format("%s/summary.json", folder),
			       format("%s/log", folder),
			       .values = values };

	if (!trial.self)
		return error_errno(errno, "cannot find bidrec's own program in /proc/self/exe");
	plan(&trial, flow);
	TRY(time_programs(&trial));
	if (flow == FLOW_BIDREC) {
		/* The kernel reports the larger of two processes, and both were there at once. */
		AUTO_JSON struct json_object *summary = json_object_from_file(trial.summary);

		values[MEASURE_MEMORY] +=
			json_object_get_double(json_object_object_get(summary, "agent_peak_bytes"));
	}
	return flow == FLOW_BARE ? nullptr
				 : file_stats_read(trial.result, flow == FLOW_BIDREC, values);
}
