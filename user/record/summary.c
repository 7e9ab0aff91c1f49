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
#include "record/next_step.h"
#include "record/remarks.h"
#include "record/stack_summary.h"

#define SUMMARY_VERSION 1
#define MOST_OMISSIONS_SHOWN 5

static const struct {
	const char *key, *words;
} outcomes[OUTCOME_NOT_ELF] = {
	[OUTCOME_ID_FROM_BPF] = { "bpf", "from BPF" },
	[OUTCOME_ID_FROM_LOADER] = { "loader", "from the loader" },
	[OUTCOME_ID_FROM_MOVED_TEXT] = { "moved_text", "by matching moved text" },
	[OUTCOME_ID_FROM_SYSTEM] = { "system", "of the kernel and vdso" },
	[OUTCOME_ID_DERIVED] = { "derived", "derived from the contents" },
	[OUTCOME_NO_NOTE] = { "no_note", "built without one" },
	[OUTCOME_MALFORMED] = { "malformed", "malformed" },
	[OUTCOME_GONE] = { "gone", "gone before they could be read" },
	[OUTCOME_CHANGED] = { "changed", "changed before they could be read" },
	[OUTCOME_DENIED] = { "denied", "not readable" },
	[OUTCOME_NO_ANSWER] = { "no_answer", "on a file system that did not answer" },
};

static const char *const endings[] = {
	[ENDED_BY_COMMAND] = "command",	  [ENDED_BY_TARGETS] = "targets",
	[ENDED_BY_SIGNAL] = "signal",	  [ENDED_BY_CONTROL] = "control",
	[ENDED_BY_SIZE] = "max_size",	  [ENDED_BY_WRITE_ERROR] = "write_error",
	[ENDED_BY_DURATION] = "duration",
};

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
		json_set_count(event, "samples", readers_samples(recording->readers, i));
	}
	json_set_count(root, "samples", recording_samples(recording));
	json_set_count(root, "mappings", totals->mappings);

	struct json_object *lost = json_set_object(root, "lost");
	struct json_object *ids = json_set_object(root, "ids");
	struct json_object *missing = json_set_object(root, "missing_ids");

	json_set_count(lost, "samples", written->lost_samples);
	json_set_count(lost, "mappings", totals->lost);
	json_set_count(lost, "skipped_hooks", totals->skipped);
	json_set_count(lost, "throttles", readers_throttles(recording->readers));
	json_set_count(lost, "unsampled_programs", recording->reconciler.unsampled.count);
	for (int i = 0; i < OUTCOME_NOT_ELF; i++)
		json_set_count(i < OUTCOME_NO_NOTE ? ids : missing, outcomes[i].key,
			       totals->by_outcome[i]);
}

static void add_store(struct json_object *root, const char *key, const struct recording *recording,
		      enum store_role role)
{
	if (!recording->stores[role]) {
		json_set_text(root, key, nullptr);
		return;
	}

	const struct omissions *omissions = resolver_omissions(recording->resolver, role);
	struct json_object *store = json_set_object(root, key);
	bool finished = true;

	json_set_text(store, "directory", recording->stores[role]);
	json_set_count(store, "files_added", recording->agent.added[role].files);
	json_set_count(store, "bytes_added", recording->agent.added[role].bytes);
	json_set_count(store, "over_limit", omissions->over_limit);
	json_set_count(store, "unreadable", omissions->unreadable);
	json_set_count(store, "unwritten", omissions->unwritten);

	struct json_object *left_out = json_set_array(store, "left_out");

	for (const struct omitted_file *file = omissions->files; file; file = file->hh.next) {
		struct json_object *element = json_append_object(left_out);

		json_set_text(element, "path", file->path);
		json_set_text(element, "reason", omission_key(file->reason));
		json_set_bool(element, "binary", file->is_binary);
		finished &= file->reason != OMITTED_NO_ANSWER;
	}
	json_set_bool(store, "finished", finished);
}

static struct error *write_json(struct recording *recording, const struct writer_totals *written,
				const struct error *error)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());

	json_set_count(root, "version", SUMMARY_VERSION);
	json_set_text(root, "output", written->path);
	json_set_count(root, "files", written->files);
	json_set_text(root, "source", source_kind_name(recording->source_kind));
	add_samples(root, recording, written);
	stack_summary_add(root, recording);
	add_store(root, "store", recording, STORE_CACHE);
	add_store(root, "bundle", recording, STORE_BUNDLE);
	json_set_count(root, "bytes", written->written_bytes);
	json_set_count(root, "uncompressed_bytes", written->plain_bytes);
	json_set_real(root, "ratio", ratio(written));
	json_set_count(root, "agent_peak_bytes", recording->agent.peak_memory);
	json_set_count(root, "agent_restarts", recording->agent.deaths);

	struct json_object *times = json_set_object(root, "seconds");

	json_set_real(times, "start", seconds(recording->started - recording->launched));
	json_set_real(times, "record", seconds(recording->stopped - recording->started));
	json_set_real(times, "stop", seconds(recording->finished - recording->stopped));
	json_set_text(root, "ended_by", endings[recording->ending]);
	if (recording->child.pid)
		json_set_count(root, "command_status", recording->child.status);
	else
		json_set_text(root, "command_status", nullptr);
	json_set_text(root, "error", error ? error->message : nullptr);

	AUTO_FREE char *text = format("%s\n", json_render(root, true));
	int result = write_all(recording->summary_fd, text, strlen(text));

	return result ? error_errno(-result, "cannot write %s", recording->settings->summary)
		      : nullptr;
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
	const struct omissions *omissions = resolver_omissions(recording->resolver, role);
	const char *directory = recording->stores[role];
	uint64_t added = recording->agent.added[role].files;
	uint64_t unnamed = omissions->over_limit + omissions->unreadable + omissions->unwritten;
	const struct omitted_file *file = omissions->files;

	if (added)
		log_info("added %" PRIu64 " %s (%s) to %s", added, files(added),
			 size_text(recording->agent.added[role].bytes).text, directory);
	for (int shown = 0; file && shown < MOST_OMISSIONS_SHOWN; shown++, unnamed--) {
		log_warning("left %s out of %s: %s", file->path, directory,
			    omission_text(file->reason));
		file = file->hh.next;
	}
	if (unnamed)
		log_warning("left %" PRIu64 " more %s out of %s; --summary lists them", unnamed,
			    files(unnamed), directory);
}

/* "su, passwd" */
static char *list_unsampled(const struct unsampled *unsampled)
{
	char *text = must(strdup(""));

	for (size_t i = 0; i < MAX_UNSAMPLED_NAMES && *unsampled->names[i]; i++)
		free(TAKE(text, format("%s%s%s", text, i ? ", " : "", unsampled->names[i])));
	return text;
}

static void print_gaps(const struct recording *recording)
{
	AUTO_FREE char *unsampled = list_unsampled(&recording->reconciler.unsampled);
	uint64_t throttles = readers_throttles(recording->readers);

	if (throttles)
		log_warning("the kernel paused sampling %" PRIu64
			    " times for being too fast; lower -F, or raise -c",
			    throttles);
	if (recording->reconciler.unsampled.count)
		log_warning(
			"sampling ended at the exec of %s, as it does for a program that is setuid "
			"or unreadable, and all that it starts; use -a or -G, or run it as its "
			"owner",
			unsampled);
	if (recording->target.closed_descendants)
		log_warning("%zu running descendants were left out; another user's need sudo",
			    recording->target.closed_descendants);
	if (recording->agent.deaths)
		log_warning("the process that reads binaries died %" PRIu64
			    " times, and was started again",
			    recording->agent.deaths);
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
			    " mapping and task events; until their processes were read afresh, "
			    "samples are named " LOST_NAME,
			    totals->lost);
	if (totals->skipped)
		log_warning("the kernel skipped a hook %" PRIu64
			    " times, for any process; until the targets were read afresh, samples "
			    "are named " LOST_NAME ", and --source sideband is never skipped",
			    totals->skipped);
	if (!recording->settings->no_samples && !recording_samples(recording))
		log_warning(
			"no samples: the target was idle or too brief, or sampling was never on");
	if (recording->kernel_hidden && recording_samples(recording))
		log_warning("kernel functions will have no names: kernel.kptr_restrict hides them");
	if (recording->ending == ENDED_BY_SIZE)
		log_warning("stopped at --max-size");
}

static void print(struct recording *recording, const struct writer_totals *written)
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
	stack_summary_print(recording);
	for (int role = 0; role < STORE_ROLES; role++) {
		if (recording->stores[role])
			print_store(recording, role);
	}
	print_gaps(recording);
	print_warnings(recording, written);
	print_remarks(recording);
	if (written->kind != DESTINATION_PIPE)
		print_next_step(recording, written->path);
}

/* With a bundle, that is what must be whole. */
static struct error *check_binaries_kept(const struct recording *recording)
{
	enum store_role role = recording->stores[STORE_BUNDLE] ? STORE_BUNDLE : STORE_CACHE;

	if (!recording->stores[role])
		return nullptr;

	const struct omissions *omissions = resolver_omissions(recording->resolver, role);
	const struct omitted_file *file = omissions->files;

	while (file && !file->is_binary)
		file = file->hh.next;
	if (!omissions->binaries)
		return nullptr;
	if (!file)
		return error_new("--strict: binaries are not in %s", recording->stores[role]);

	AUTO_FREE char *more = omissions->binaries > 1 ? format(" (nor are %" PRIu64 " more)",
								omissions->binaries - 1)
						       : format("%s", "");

	return error_new("--strict: %s is not in %s%s: %s", file->path, recording->stores[role],
			 more, omission_text(file->reason));
}

static struct error *check_strictly(const struct recording *recording,
				    const struct writer_totals *written)
{
	const struct tracker_totals *totals = &recording->tracker.totals;
	AUTO_FREE char *unsampled = list_unsampled(&recording->reconciler.unsampled);

	if (written->lost_samples || totals->lost || totals->skipped)
		return error_new("--strict: lost %" PRIu64 " samples and %" PRIu64
				 " mapping events",
				 written->lost_samples, totals->lost + totals->skipped);
	if (readers_throttles(recording->readers))
		return error_new("--strict: the kernel throttled sampling; lower -F, or raise -c");
	if (recording->reconciler.unsampled.count)
		return error_new("--strict: sampling ended at the exec of %s", unsampled);
	if (!recording->settings->no_samples && !recording_samples(recording))
		return error_new("--strict: the profile is empty");
	return check_binaries_kept(recording);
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
