// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/sysinfo.h>

#include "base/clock.h"
#include "base/io.h"
#include "events/tracefs.h"
#include "model/id.h"
#include "output/rotation.h"
#include "perfdata/build_ids.h"
#include "perfdata/features.h"

struct writer {
	struct writer_settings settings;
	struct destination destination;
	enum destination_kind kind;
	int failure_fd;
	int header_fd; /* a directory's `data` */
	struct features features;
	struct build_ids ids;
	struct rotation rotation;
	struct file_header header; /* of the current file, with only the feature records as data */
	uint64_t file_start;	   /* the bytes written before the current file's records */
	uint64_t body_start, file_began;
	uint64_t extra_bytes; /* heads and tails */
	uint64_t files;
	struct stream *streams;
	size_t stream_count;
};

static void build_file_head(struct writer *writer, struct buffer *out)
{
	container_head(writer->settings.events, &writer->header, out);
	container_feature_records(&writer->features, out);
	writer->header.data.size = out->size - writer->header.data.offset;
	memcpy(out->data, &writer->header, sizeof(writer->header));
}

/*
 * A directory's `data` holds no samples, so it can have a feature index from the start. At the end
 * it is written again at its own end, and the header is pointed there.
 */
static struct error *write_directory_header(struct writer *writer)
{
	const struct perf_event_header filler = { RECORD_FINISHED_ROUND, .size = sizeof(filler) };
	AUTO_BUFFER struct buffer out = {};
	struct file_header header;
	uint64_t end = writer->extra_bytes;

	container_head(writer->settings.events, &header, &out);
	if (end)
		out.size = 0;
	header.data = (struct file_section){ end + out.size, sizeof(filler) };
	buffer_add(&out, &filler, sizeof(filler));
	container_tail(&writer->features, &header, &out);
	writer->extra_bytes += out.size;

	int result = pwrite_all(writer->header_fd, out.data, out.size, end)
			     ?: pwrite_all(writer->header_fd, &header, sizeof(header), 0);

	return result ? destination_write_error(writer->settings.path, -result) : nullptr;
}

static enum sample_kind kind_of(const struct event_list *events)
{
	if (event_list_has_dumps(events, 1U << DUMP_KEPT))
		return SAMPLES_WITH_FULL_DUMPS;
	return event_list_has_dumps(events, DUMPS_WRITTEN) ? SAMPLES_WITH_PRUNED_DUMPS
							   : SHORT_SAMPLES;
}

static struct error *open_stream(struct writer *writer, size_t index, const struct buffer *head)
{
	const struct writer_settings *settings = &writer->settings;
	struct stream *stream = &writer->streams[index];
	struct sink_settings sink = { &writer->destination,
				      -1,
				      settings->owner,
				      settings->level,
				      settings->backlog_limit / writer->stream_count,
				      writer->failure_fd };

	stream->codec = settings->codec;
	stream->flush_size = settings->flush_size;
	stream->uses_bins = settings->level && get_nprocs() <= STREAM_BINS_MAX_CPUS;
	if (settings->level)
		TRY(compressor_create(settings->level, kind_of(settings->events),
				      &stream->compressor));
	if (writer->kind == DESTINATION_DIRECTORY)
		TRY(destination_create_part(&writer->destination, (int)index, &sink.part_fd));
	return sink_create(&sink, head->data, head->size, &stream->sink);
}

static struct error *open_output(struct writer *writer)
{
	const struct writer_settings *settings = &writer->settings;
	const uint64_t directory_version = 1;
	AUTO_BUFFER struct buffer head = {};
	ACT_AS(settings->owner);

	TRY(destination_open(&writer->destination, settings->path, settings->sample_streams));
	writer->kind = writer->destination.kind;
	if (settings->timestamped && writer->kind != DESTINATION_FILE)
		return error_new("a series of files needs an ordinary file as its output, and no "
				 "--threads");
	if (writer->kind == DESTINATION_FILE) {
		build_file_head(writer, &head);
	} else if (writer->kind == DESTINATION_PIPE) {
		container_pipe_head(settings->events, &head);
		container_feature_records(&writer->features, &head);
		container_end_features(&head);
	} else {
		buffer_add_u64(features_begin(&writer->features, FEATURE_DIR_FORMAT),
			       directory_version);
		TRY(destination_create_part(&writer->destination, -1, &writer->header_fd));
		TRY(write_directory_header(writer));
	}
	writer->extra_bytes += head.size;
	for (size_t i = 0; i < writer->stream_count; i++)
		TRY(open_stream(writer, i, &head));
	return nullptr;
}

static void add_notes(struct writer *writer)
{
	const struct event_list *events = writer->settings.events;
	AUTO_FREE char *unwound = NEW_ARRAY(char, events->count + 1);

	for (size_t i = 0; i < events->count; i++)
		unwound[i] = events->events[i].dump_fate == DUMP_UNWOUND ? '1' : '0';
	if (strchr(unwound, '1'))
		features_add_note(&writer->features, NOTE_UNWOUND, unwound);
	if (writer->settings.bundle)
		features_add_note(&writer->features, NOTE_BUNDLE, writer->settings.bundle);
}

struct error *writer_create(const struct writer_settings *settings, struct writer **out)
{
	struct writer *writer = NEW(struct writer);

	writer->settings = *settings;
	writer->header_fd = -1;
	writer->stream_count = settings->sample_streams + 1;
	writer->streams = NEW_ARRAY(struct stream, writer->stream_count);
	if (settings->features)
		writer->features = TAKE(*settings->features, (struct features){});
	features_describe(&writer->features, settings->events, settings->argv);
	add_notes(writer);
	tracefs_describe(settings->events, &writer->features.sections[FEATURE_TRACING_DATA]);
	writer->features.present[FEATURE_TRACING_DATA] =
		writer->features.sections[FEATURE_TRACING_DATA].size;
	if (settings->level)
		features_set_compression(&writer->features, settings->level, 1);
	writer->failure_fd = eventfd(0, EFD_CLOEXEC);

	struct error *error = writer->failure_fd < 0
				      ? error_errno(errno, "cannot create an eventfd")
				      : open_output(writer);

	if (error)
		writer_destroy(writer);
	else
		*out = writer;
	return error;
}

static struct error *close_streams(struct writer *writer)
{
	struct error *error = nullptr;

	for (size_t i = 0; i < writer->stream_count; i++)
		error = error_first(error, stream_close(&writer->streams[i]));
	return error;
}

void writer_destroy(struct writer *writer)
{
	if (!writer)
		return;
	error_destroy(close_streams(writer));
	{
		ACT_AS(writer->settings.owner);
		destination_close(&writer->destination);
	}
	close_fd(&writer->failure_fd);
	close_fd(&writer->header_fd);
	features_free(&writer->features);
	build_ids_free(&writer->ids);
	rotation_free(&writer->rotation);
	free(writer->streams);
	free(writer);
}

void writer_publish(struct writer *writer)
{
	sink_send(writer->streams->sink, SINK_PUBLISH, nullptr, 0);
}

int writer_failure_fd(const struct writer *writer)
{
	return writer->failure_fd;
}

struct stream *writer_stream(struct writer *writer, size_t index)
{
	return &writer->streams[index];
}

bool writer_is_full(const struct writer *writer)
{
	return sink_is_full(writer->streams->sink);
}

void writer_refuse_samples(struct writer *writer, uint64_t until)
{
	for (size_t i = 0; i < writer->stream_count; i++)
		writer->streams[i].refused_until = until;
}

/*
 * Some readers sort compressed records by time alone, and all that was there before the start has
 * one time. So those of them that must keep their place stay uncompressed.
 */
static void add_event(struct writer *writer, const struct task_event *event, bool keeps_place)
{
	struct stream *stream = writer->streams;

	encode_task_event(&stream->scratch, stream->codec, event);
	if (keeps_place && event->time == TIME_BEFORE)
		stream_add_plain(stream, stream->scratch.data, stream->scratch.size);
	else
		stream_add_scratch(stream);
}

/* Writes the mapping again under another name, just after it, so that samples take that name. */
static void add_alias(struct writer *writer, struct task_event event, const char *alias)
{
	event.time += event.time != TIME_BEFORE;
	event.mapping.path = alias;
	build_ids_claim(&writer->ids, &event);
	add_event(writer, &event, true);
}

/* A path that leads to the same place, for a binary that readers can find in no other way. */
static char *detour(const char *path)
{
	const char *file_name = basename(path);

	return format("%.*s./%s", (int)(file_name - path), path, file_name);
}

/* See build_ids.h for why a binary that does not own its path needs another name. */
static void add_file_mapping(struct writer *writer, const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	const struct path_id *owner = build_ids_claim(&writer->ids, event);
	bool is_owner = id_equal(&owner->id, &mapping->id);
	bool would_borrow = !owner->id.size != !mapping->id.size;
	AUTO_FREE char *alias = nullptr;

	if (!is_owner && mapping->id.size && writer->settings.binaries_stored)
		alias = build_alias(mapping->path, id_text(&mapping->id).text);
	else if (would_borrow)
		alias = detour(mapping->path);
	/* The kernel's mappings have no room for an id, and a pipe or a killed file no table. */
	if (event->pid == KERNEL_PID && mapping->id.size) {
		writer->streams->scratch.size = 0;
		build_ids_write_entry(owner, RECORD_BUILD_ID, &writer->streams->scratch);
		stream_add_plain(writer->streams, writer->streams->scratch.data,
				 writer->streams->scratch.size);
	}
	if (!would_borrow)
		add_event(writer, event, event->pid == KERNEL_PID);
	if (alias)
		add_alias(writer, *event, alias);
}

void writer_add_task_event(struct writer *writer, const struct task_event *event)
{
	if (event->kind == TASK_MAPPING && (event->mapping.has_file || event->mapping.id.size))
		add_file_mapping(writer, event);
	else
		add_event(writer, event, event->kind != TASK_MAPPING);
}

void writer_add_lost_mappings(struct writer *writer, uint64_t count)
{
	struct stream *stream = writer->streams;

	encode_lost_mappings(&stream->scratch, stream->codec, count, clock_now());
	stream_add_scratch(stream);
}

void writer_add_note(struct writer *writer, const char *key, const char *value)
{
	features_add_note(&writer->features, key, value);
}

void writer_end_round(struct writer *writer)
{
	const struct perf_event_header marker = { RECORD_FINISHED_ROUND, .size = sizeof(marker) };

	/* Readers take a directory's files in turn, and sort them all together at the end. */
	if (writer->kind != DESTINATION_DIRECTORY)
		stream_add_plain(writer->streams, &marker, sizeof(marker));
}

static void complete_features(struct writer *writer)
{
	uint64_t first = NEVER, last = 0;

	for (size_t i = 0; i < writer->stream_count; i++) {
		struct stream *stream = &writer->streams[i];

		stream_flush(stream);
		first = MIN(first, stream->first_sample ?: NEVER);
		last = MAX(last, stream->last_sample);
		stream->first_sample = stream->last_sample = 0;
	}

	struct writer_totals totals = writer_totals(writer);
	AUTO_FREE char *duration = format("%" PRIu64, clock_now() - writer->file_began);

	features_add_note(&writer->features, NOTE_DURATION, duration);
	features_set_sample_time(&writer->features, last ? first : 0, last);
	if (writer->settings.level)
		features_set_compression(&writer->features, writer->settings.level,
					 MAX(totals.plain_bytes / totals.written_bytes, 1));
	build_ids_write_table(&writer->ids, &writer->features);
	writer->files++;
}

static void finish_file(struct writer *writer)
{
	struct stream *stream = writer->streams;
	struct file_header header = writer->header;
	AUTO_BUFFER struct buffer tail = {};

	/* Readers refuse a file with no data. */
	writer_end_round(writer);
	complete_features(writer);
	header.data.offset += header.data.size;
	header.data.size = stream->totals.written_bytes - writer->file_start;
	buffer_extend(&tail, sizeof(header));
	container_tail(&writer->features, &header, &tail);
	memcpy(tail.data, &header, sizeof(header));
	sink_send(stream->sink, SINK_TAIL, tail.data, tail.size);
	writer->extra_bytes += tail.size - sizeof(header);
	if (writer->settings.timestamped)
		rotation_add(&writer->rotation, writer->settings.path, writer->settings.max_files,
			     stream->sink);
}

void writer_begin_body(struct writer *writer)
{
	stream_flush(writer->streams);
	writer->file_began = clock_now();
	writer->body_start = writer->streams->totals.written_bytes;
}

void writer_rotate(struct writer *writer)
{
	struct stream *stream = writer->streams;
	AUTO_BUFFER struct buffer head = {};

	finish_file(writer);
	build_ids_free(&writer->ids);
	writer->features.present[FEATURE_BUILD_ID] = false;
	writer->features.sections[FEATURE_BUILD_ID].size = 0;
	writer->features.present[FEATURE_SAMPLE_TIME] = false;
	if (stream->compressor)
		compressor_reset(stream->compressor);
	build_file_head(writer, &head);
	sink_send(stream->sink, SINK_NEXT, head.data, head.size);
	writer->file_start = stream->totals.written_bytes;
	writer->extra_bytes += head.size;
}

void writer_finish(struct writer *writer)
{
	if (writer->kind == DESTINATION_FILE)
		finish_file(writer);
	else
		complete_features(writer);
}

bool writer_wait(struct writer *writer, uint64_t deadline)
{
	bool written = true;

	for (size_t i = 0; i < writer->stream_count; i++)
		written &= sink_wait(writer->streams[i].sink, deadline);
	return written;
}

uint64_t writer_delivered(const struct writer *writer)
{
	uint64_t total = 0;

	for (size_t i = 0; i < writer->stream_count; i++)
		total += sink_delivered(writer->streams[i].sink);
	return total;
}

struct error *writer_close(struct writer *writer)
{
	TRY(close_streams(writer));
	if (writer->kind == DESTINATION_DIRECTORY)
		return write_directory_header(writer);
	/* A network file system may report a failed write only now. */
	if (close(TAKE_FD(writer->destination.fd)))
		return destination_write_error(writer->settings.path, errno);
	return nullptr;
}

struct writer_totals writer_totals(const struct writer *writer)
{
	struct writer_totals totals = { .files = writer->files,
					.kind = writer->kind,
					.path = rotation_last(&writer->rotation)
							?: writer->settings.path };

	for (size_t i = 0; i < writer->stream_count; i++) {
		const struct stream_totals *stream = &writer->streams[i].totals;

		totals.plain_bytes += stream->plain_bytes;
		totals.written_bytes += stream->written_bytes;
		totals.lost_samples += stream->lost_samples;
	}
	totals.file_bytes = totals.written_bytes - writer->body_start;
	totals.plain_bytes += writer->extra_bytes;
	totals.written_bytes += writer->extra_bytes;
	return totals;
}
