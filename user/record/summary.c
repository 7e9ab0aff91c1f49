// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"

#define SUMMARY_VERSION 1

static const struct {
	const char *key, *words;
} outcomes[OUTCOME_NOT_ELF] = {
	[OUTCOME_ID_FROM_BPF] = { "bpf", "from BPF" },
	[OUTCOME_ID_FROM_LOADER] = { "loader", "from the loader" },
	[OUTCOME_ID_FROM_MOVED_TEXT] = { "moved_text", "by matching moved text" },
	[OUTCOME_ID_FROM_SYSTEM] = { "system", "of the kernel and vdso" },
	[OUTCOME_NO_NOTE] = { "no_note", "built without one" },
	[OUTCOME_MALFORMED] = { "malformed", "malformed" },
	[OUTCOME_GONE] = { "gone", "gone before they could be read" },
	[OUTCOME_CHANGED] = { "changed", "changed before they could be read" },
	[OUTCOME_DENIED] = { "denied", "not readable" },
	[OUTCOME_NO_ANSWER] = { "no_answer", "on a file system that did not answer" },
};

static const char *const endings[] = {
	[ENDED_BY_COMMAND] = "command", [ENDED_BY_TARGETS] = "targets",
	[ENDED_BY_SIGNAL] = "signal",	[ENDED_BY_CONTROL] = "control",
	[ENDED_BY_SIZE] = "max_size",	[ENDED_BY_WRITE_ERROR] = "write_error",
};

static bool is_same_place(const char *a, const char *b)
{
	struct stat first, second;

	return !strcmp(a, b) || (destination_is_stdout(a) && destination_is_stdout(b)) ||
	       (!stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
		first.st_ino == second.st_ino);
}

struct error *summary_open(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	ACT_AS(settings->run_as);

	if (!settings->summary)
		return NULL;
	recording->summary_fd =
		strcmp(settings->summary, "-")
			? open(settings->summary, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
			: fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (recording->summary_fd < 0)
		return error_errno(errno, "--summary: cannot create %s", settings->summary);
	/* Asked once the file exists, and before it is emptied: it may be an earlier recording. */
	if (is_same_place(settings->summary, settings->output))
		return error_new("--summary and -o both name %s; change one", settings->summary);
	if (!destination_is_stdout(settings->summary) && ftruncate(recording->summary_fd, 0) &&
	    errno != EINVAL)
		return error_errno(errno, "--summary: cannot empty %s", settings->summary);
	return NULL;
}

static double ratio(const struct writer_totals *written)
{
	return (double)written->plain_bytes / (double)written->written_bytes;
}

static void add_samples(struct json_object *root, const struct recording *recording,
			const struct writer_totals *written)
{
	const struct event_list *list = &recording->settings->events;
	const struct tracker_totals *totals = &recording->tracker.totals;
	struct json_object *events = json_set_array(root, "events");

	for (size_t i = 0; i < list->count; i++) {
		const struct perf_event_attr *attr = &list->events[i].attr;
		struct json_object *event = json_append_object(events);

		json_set_text(event, "name", list->events[i].name);
		json_set_count(event, attr->freq ? "frequency" : "period", attr->sample_period);
		json_set_count(event, "samples", crew_samples(recording->crew, i));
	}
	json_set_count(root, "samples", recording_samples(recording));
	json_set_count(root, "mappings", totals->mappings);

	struct json_object *lost = json_set_object(root, "lost");
	struct json_object *ids = json_set_object(root, "ids");
	struct json_object *missing = json_set_object(root, "missing_ids");

	json_set_count(lost, "samples", written->lost_samples);
	json_set_count(lost, "mappings", totals->lost);
	json_set_count(lost, "skipped_hooks", totals->skipped);
	for (int i = 0; i < OUTCOME_NOT_ELF; i++)
		json_set_count(i < OUTCOME_NO_NOTE ? ids : missing, outcomes[i].key,
			       totals->by_outcome[i]);
}

static void add_store(struct json_object *root, const char *key, const struct recording *recording,
		      enum store_role role)
{
	const struct store_totals *totals = &recording->agent.stores[role];

	if (!recording->stores[role]) {
		json_set_text(root, key, NULL);
		return;
	}

	struct json_object *store = json_set_object(root, key);

	json_set_text(store, "directory", recording->stores[role]);
	json_set_count(store, "files_added", totals->files);
	json_set_count(store, "bytes_added", totals->bytes);
	json_set_count(store, "over_limit", totals->over_limit);
	json_set_count(store, "unreadable", totals->unreadable);
	json_set_count(store, "unwritten", totals->unwritten);
	json_set_bool(store, "finished", recording->agent.finished);
}

static struct error *write_json(const struct recording *recording,
				const struct writer_totals *written, const struct error *error)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());

	json_set_count(root, "version", SUMMARY_VERSION);
	json_set_text(root, "output", written->path);
	json_set_count(root, "files", written->files);
	json_set_text(root, "source", source_kind_name(recording->source_kind));
	add_samples(root, recording, written);
	add_store(root, "store", recording, STORE_CACHE);
	add_store(root, "bundle", recording, STORE_BUNDLE);
	json_set_count(root, "bytes", written->written_bytes);
	json_set_count(root, "uncompressed_bytes", written->plain_bytes);
	json_set_real(root, "ratio", ratio(written));
	json_set_count(root, "agent_peak_bytes", recording->agent.peak_memory);

	struct json_object *times = json_set_object(root, "seconds");

	json_set_real(times, "start", seconds(recording->started - recording->launched));
	json_set_real(times, "record", seconds(recording->stopped - recording->started));
	json_set_real(times, "stop", seconds(recording->finished - recording->stopped));
	json_set_text(root, "ended_by", endings[recording->ending]);
	if (recording->child.pid)
		json_set_count(root, "command_status", recording->child.status);
	else
		json_set_text(root, "command_status", NULL);
	json_set_text(root, "error", error ? error->message : NULL);

	AUTO_FREE char *text = format("%s\n", json_render(root, true));
	int result = write_all(recording->summary_fd, text, strlen(text));

	return result ? error_errno(-result, "cannot write %s", recording->settings->summary)
		      : NULL;
}

/* "3 from BPF, 1 from the loader", or "". */
static char *list_outcomes(const struct tracker_totals *totals, int first, int end)
{
	char *text = must(strdup(""));

	for (int i = first; i < end; i++) {
		if (totals->by_outcome[i])
			free(TAKE(text, format("%s%s%" PRIu64 " %s", text, *text ? ", " : "",
					       totals->by_outcome[i], outcomes[i].words)));
	}
	return text;
}

static void print_mappings(const struct recording *recording)
{
	const struct tracker_totals *totals = &recording->tracker.totals;
	AUTO_FREE char *ids = list_outcomes(totals, 0, OUTCOME_NO_NOTE);
	AUTO_FREE char *missing = list_outcomes(totals, OUTCOME_NO_NOTE, OUTCOME_NOT_ELF);

	log_info("%" PRIu64 " mappings (source: %s); ids: %s", totals->mappings,
		 source_kind_name(recording->source_kind), *ids ? ids : "none");
	if (*missing)
		log_info("mappings of binaries with no id: %s", missing);
	if (recording->why_no_bpf)
		log_info("BPF was not used: %s", recording->why_no_bpf);
}

static const char *files(uint64_t count)
{
	return count == 1 ? "file" : "files";
}

static void print_store(const struct recording *recording, enum store_role role)
{
	const struct store_totals *totals = &recording->agent.stores[role];
	const char *directory = recording->stores[role];

	if (totals->files)
		log_info("added %" PRIu64 " %s (%s) to %s", totals->files, files(totals->files),
			 size_text(totals->bytes).text, directory);
	if (totals->over_limit)
		log_warning("left %" PRIu64 " %s out of %s; raise --store-limit from %s",
			    totals->over_limit, files(totals->over_limit), directory,
			    size_text(recording->settings->store_limit).text);
	if (totals->unreadable)
		log_warning("left %" PRIu64 " %s out of %s: gone, changed or unreadable",
			    totals->unreadable, files(totals->unreadable), directory);
	if (totals->unwritten)
		log_warning("left %" PRIu64 " %s out of %s: %s", totals->unwritten,
			    files(totals->unwritten), directory, strerror(totals->write_failure));
	if (directory && !recording->agent.finished)
		log_warning("%s may lack files: a file system did not answer", directory);
}

static void print_warnings(const struct recording *recording, const struct writer_totals *written)
{
	const struct tracker_totals *totals = &recording->tracker.totals;

	if (written->lost_samples)
		log_warning("lost %" PRIu64
			    " samples; raise -m, lower -F, or write to a faster place",
			    written->lost_samples);
	if (totals->lost)
		log_warning("lost %" PRIu64
			    " mapping and task events; the processes that were still "
			    "running were read afresh",
			    totals->lost);
	if (totals->skipped)
		log_warning("the kernel skipped a hook %" PRIu64
			    " times, for any process; the targets "
			    "were read afresh, and --source sideband is never skipped",
			    totals->skipped);
	if (!recording->settings->no_samples && !recording_samples(recording))
		log_warning(
			"no samples: the target was idle or too brief, or sampling was never on");
	if (recording->kernel_hidden && recording_samples(recording))
		log_warning("kernel functions will have no names: kernel.kptr_restrict hides them");
	if (recording->ending == ENDED_BY_SIZE)
		log_warning("stopped at --max-size");
}

static void print_next_steps(const struct recording *recording, const struct writer_totals *written)
{
	const struct record_settings *settings = recording->settings;
	const char *store = settings->store ?: settings->no_store ? settings->bundle : NULL;
	AUTO_FREE char *path = text_shell_quote(written->path);
	AUTO_FREE char *folder = text_shell_quote(store ?: "");
	AUTO_FREE char *perf = store ? format("perf --buildid-dir %s", folder) : format("perf");

	if (written->kind == DESTINATION_PIPE)
		return;
	if (recording->tracker.totals.has_jitdump)
		log_info("next, to name the JIT's code: bidrec decompress %s -o plain.data && "
			 "%s inject --jit -i plain.data -o jit.data && %s report -i jit.data",
			 path, perf, perf);
	else if (recording_samples(recording))
		log_info("next: %s report -i %s", perf, path);
	else
		log_info("next: bidrec list %s", path);
}

static void print(const struct recording *recording, const struct writer_totals *written)
{
	const struct event_list *events = &recording->settings->events;
	AUTO_FREE char *what = events->count == 1 ? format("%s", events->events[0].name)
						  : format("%zu events", events->count);
	AUTO_FREE char *where =
		written->files > 1
			? format("%" PRIu64 " files, the last %s", written->files, written->path)
			: format("%s", strcmp(written->path, "-") ? written->path : "the pipe");
	AUTO_FREE char *packed = recording->settings->level
					 ? format(" (compressed %.1fx)", ratio(written))
					 : format("%s", "");

	log_info("%" PRIu64 " samples of %s in %.2f s; wrote %s%s to %s",
		 recording_samples(recording), what,
		 seconds(recording->stopped - recording->started),
		 size_text(written->written_bytes).text, packed, where);
	print_mappings(recording);
	for (int role = 0; role < STORE_ROLES; role++)
		print_store(recording, role);
	print_warnings(recording, written);
	print_next_steps(recording, written);
}

static struct error *check_strictly(const struct recording *recording,
				    const struct writer_totals *written)
{
	const struct tracker_totals *totals = &recording->tracker.totals;

	if (written->lost_samples || totals->lost || totals->skipped)
		return error_new("--strict: lost %" PRIu64 " samples and %" PRIu64
				 " mapping events",
				 written->lost_samples, totals->lost + totals->skipped);
	if (!recording->settings->no_samples && !recording_samples(recording))
		return error_new("--strict: the profile is empty");
	return NULL;
}

struct error *summary_report(struct recording *recording, struct error *error, int status)
{
	struct writer_totals written = writer_totals(recording->writer);

	if (!error)
		print(recording, &written);
	/* A command's own failure says more than this would. */
	if (!error && !status && recording->settings->strict)
		error = check_strictly(recording, &written);
	if (recording->summary_fd >= 0)
		error = error_first(error, write_json(recording, &written, error));
	return error;
}
