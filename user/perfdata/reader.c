// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/reader.h"

#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/log.h"
#include "model/id.h"

#define MAX_EVENTS 65536
#define MAX_HEADER_BYTES (256 * MIB) /* of attrs, ids and features together */

/* The place of the current one is empty. */
struct other_part {
	struct input input;
	char *path;
};

static struct error *damaged_at(struct reader *reader, uint64_t offset, const char *fault)
{
	reader->input.record_offset = offset;
	return input_damaged(&reader->input, fault);
}

static struct error *spend(struct reader *reader, uint64_t size)
{
	if (size > MAX_HEADER_BYTES - reader->header_bytes)
		return input_damaged(&reader->input, "its header is larger than 256 MiB");
	reader->header_bytes += size;
	return nullptr;
}

static struct error *check_place(struct reader *reader, uint64_t offset, uint64_t size)
{
	struct stat status;

	if (fstat(reader->input.fd, &status) || offset > (uint64_t)status.st_size ||
	    size > status.st_size - offset)
		return damaged_at(reader, offset, "a part of its header lies past its end");
	return nullptr;
}

static struct error *read_part(struct reader *reader, uint64_t offset, void *to, size_t size)
{
	TRY(check_place(reader, offset, size));
	if (!pread_all(reader->input.fd, to, size, offset))
		return error_errno(errno, "cannot read %s", reader->input.name);
	return nullptr;
}

/* The size is checked before it is allocated. */
static struct error *read_section(struct reader *reader, struct file_section section,
				  struct buffer *out)
{
	TRY(check_place(reader, section.offset, section.size));
	TRY(spend(reader, section.size));
	return read_part(reader, section.offset, buffer_extend(out, section.size), section.size);
}

static struct error *add_event(struct reader *reader, const void *attr, size_t attr_size,
			       const uint8_t *ids, size_t ids_size)
{
	if (reader->events.count == MAX_EVENTS)
		return input_damaged(&reader->input, "it has more than 65536 events");

	struct event *event = APPEND(reader->events.events, reader->events.count);

	memcpy(&event->attr, attr, MIN(attr_size, PERFDATA_ATTR_SIZE));
	for (size_t at = 0; at + sizeof(uint64_t) <= ids_size; at += sizeof(uint64_t))
		memcpy(APPEND(event->ids, event->id_count), ids + at, sizeof(uint64_t));
	return nullptr;
}

static struct error *read_attrs(struct reader *reader, const struct file_header *header)
{
	AUTO_BUFFER struct buffer attrs = {};
	struct file_section place;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(place) ||
	    header->attrs.size < header->attr_size)
		return damaged_at(reader, offsetof(struct file_header, attr_size),
				  "it has no events");
	TRY(read_section(reader, header->attrs, &attrs));
	for (size_t at = 0; attrs.size - at >= header->attr_size; at += header->attr_size) {
		size_t size = header->attr_size - sizeof(place);
		AUTO_BUFFER struct buffer ids = {};

		memcpy(&place, attrs.data + at + size, sizeof(place));
		TRY(read_section(reader, place, &ids));
		TRY(add_event(reader, attrs.data + at, size, ids.data, ids.size));
	}
	return nullptr;
}

static struct error *read_features(struct reader *reader, const struct file_header *header)
{
	uint64_t entry = header->data.offset + header->data.size;
	struct file_section place = {};

	for (int id = 0; id < FEATURE_BITS; id++) {
		if (!(header->features[id / 64] >> (id % 64) & 1))
			continue;
		TRY(read_part(reader, entry, &place, sizeof(place)));
		TRY(read_section(reader, place, features_begin(&reader->features, id)));
		entry += sizeof(place);
	}
	return nullptr;
}

/* The file format has its index at the end, so one that comes through a pipe is put on disk. */
static struct error *make_seekable(struct reader *reader, const struct pipe_header *start)
{
	AUTO_CLOSE int copy = open_scratch_file();
	int result = copy < 0 ? -errno : write_all(copy, start, sizeof(*start));
	char piece[64 * KIB];

	for (ssize_t count; !result && (count = read(reader->input.fd, piece, sizeof(piece))) > 0;)
		result = write_all(copy, piece, count);
	if (result)
		return error_errno(-result, "cannot copy the input to %s", scratch_directory());
	close(reader->input.fd);
	reader->input.fd = TAKE_FD(copy);
	return nullptr;
}

static struct error *read_file_header(struct reader *reader, const struct pipe_header *start)
{
	struct input *input = &reader->input;
	struct file_header header = {};

	if (start->size != sizeof(header))
		return damaged_at(reader, offsetof(struct pipe_header, size),
				  "its header has an unknown size");
	if (lseek(input->fd, 0, SEEK_CUR) < 0)
		TRY(make_seekable(reader, start));
	TRY(read_part(reader, 0, &header, sizeof(header)));
	if (header.data.size > INT64_MAX || header.data.offset > INT64_MAX ||
	    lseek(input->fd, (off_t)header.data.offset, SEEK_SET) < 0)
		return damaged_at(reader, offsetof(struct file_header, data),
				  "its data is nowhere");
	TRY(read_attrs(reader, &header));
	input->offset = header.data.offset;
	/* perf leaves the size at 0 when it is killed, with the data there and no features. */
	input->end = header.data.size ? input->offset + header.data.size : UINT64_MAX;
	return header.data.size ? read_features(reader, &header) : nullptr;
}

static struct error *read_header(struct reader *reader)
{
	struct pipe_header start = {};
	AUTO_BUFFER struct buffer bytes = {};
	struct input *input = &reader->input;

	input->end = sizeof(start);
	error_destroy(input_take(input, sizeof(start), &bytes));
	if (bytes.size)
		memcpy(&start, bytes.data, sizeof(start));
	if (start.magic == bswap_64(PERFDATA_MAGIC))
		return error_new("%s is from a machine of the other byte order; read it with perf",
				 input->name);
	if (start.magic == FIRST_FORMAT_MAGIC || start.magic == bswap_64(FIRST_FORMAT_MAGIC))
		return error_new("%s is in perf's first format, PERFFILE, of 2012 and before; read "
				 "it with perf",
				 input->name);
	if (start.magic != PERFDATA_MAGIC)
		return error_new("%s is not a recording: it does not start with PERFILE2",
				 input->name);
	input->end = UINT64_MAX;
	return start.size == sizeof(start) ? nullptr : read_file_header(reader, &start);
}

/* `number` is negative for the file that has the header. */
static int open_part(struct reader *reader, int number)
{
	AUTO_FREE char *path = number < 0 ? format("%s/data", reader->path)
					  : format("%s/data.%d", reader->path, number);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	input_free(&reader->input);
	close_fd(&reader->input.fd);
	free(reader->part_path);
	reader->part_path = TAKE_PTR(path);
	reader->input = (struct input){ fd, reader->part_path, 0, UINT64_MAX };
	return 0;
}

bool is_recording_file(const char *path)
{
	struct stat status;
	uint64_t magic = 0;
	AUTO_FREE char *file = format(
		"%s%s", path, !stat(path, &status) && S_ISDIR(status.st_mode) ? "/data" : "");
	AUTO_CLOSE int fd = !stat(file, &status) && S_ISREG(status.st_mode)
				    ? open(file, O_RDONLY | O_CLOEXEC)
				    : -1;

	pread_all(fd, &magic, sizeof(magic), 0);
	return magic == PERFDATA_MAGIC || magic == bswap_64(PERFDATA_MAGIC) ||
	       magic == FIRST_FORMAT_MAGIC || magic == bswap_64(FIRST_FORMAT_MAGIC);
}

struct error *reader_open(struct reader *reader, const char *path)
{
	bool from_stdin = !strcmp(path, "-");
	int fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			    : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	*reader = (struct reader){ .input = { fd, from_stdin ? "the input" : path }, .path = path };
	if (fd < 0 || fstat(fd, &status))
		return error_errno(errno, "cannot open %s", path);
	reader->is_directory = S_ISDIR(status.st_mode);

	int result = reader->is_directory ? open_part(reader, -1) : 0;

	if (result)
		return error_errno(-result, "%s is a directory, and %s/data cannot be opened", path,
				   path);
	return read_header(reader);
}

void reader_choose_part(struct reader *reader, size_t index)
{
	if (index == reader->current)
		return;
	reader->others[reader->current] = (struct other_part){ reader->input, reader->part_path };
	reader->input = TAKE(reader->others[index].input, (struct input){ .fd = -1 });
	reader->part_path = TAKE_PTR(reader->others[index].path);
	reader->current = index;
}

struct error *reader_open_parts(struct reader *reader, size_t *count)
{
	int result = reader->is_directory ? 0 : -ENOENT;

	APPEND(reader->others, reader->other_count)->input.fd = -1;
	for (*count = 1; !result; *count += !result) {
		APPEND(reader->others, reader->other_count)->input.fd = -1;
		reader_choose_part(reader, *count);
		result = open_part(reader, reader->next_part++);
	}
	reader_choose_part(reader, 0);
	return result == -ENOENT ? nullptr
				 : error_errno(-result, "cannot open a file in %s", reader->path);
}

void reader_close(struct reader *reader)
{
	for (size_t i = 0; i < reader->other_count; i++) {
		input_free(&reader->others[i].input);
		close_fd(&reader->others[i].input.fd);
		free(reader->others[i].path);
	}
	free(reader->others);
	input_free(&reader->input);
	close_fd(&reader->input.fd);
	event_list_free(&reader->events);
	codec_free(&reader->codec);
	features_free(&reader->features);
	free(reader->part_path);
}

static struct error *take_attr(struct reader *reader, const uint8_t *body, size_t size)
{
	uint32_t attr_size = size < PERF_ATTR_SIZE_VER0 ? 0 : ((const uint32_t *)body)[1];

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > size)
		return input_damaged(&reader->input, "an attr does not fit its record");
	return add_event(reader, body, attr_size, body + attr_size, size - attr_size);
}

/* perf ends its features with an empty one whose number differs by version. */
static struct error *take_feature(struct reader *reader, const uint8_t *body, size_t size)
{
	uint64_t id = size < sizeof(id) ? FEATURE_BITS : *(const uint64_t *)body;

	if (id >= FEATURE_BITS)
		return input_damaged(&reader->input, "a feature has no valid number");
	if (size > sizeof(id) || id == FEATURE_BRANCH_STACK)
		buffer_add(features_begin(&reader->features, (int)id), body + sizeof(id),
			   size - sizeof(id));
	return nullptr;
}

static struct error *take_tracing_data(struct reader *reader, const uint8_t *body, size_t size)
{
	uint32_t length = size < sizeof(length) ? 0 : *(const uint32_t *)body;

	TRY(spend(reader, length));
	return input_take(&reader->input, length,
			  features_begin(&reader->features, FEATURE_TRACING_DATA));
}

/* In a pipe, the events come as records, but all before the data. */
static struct error *prepare_codec(struct reader *reader)
{
	if (!reader->events.count)
		return input_damaged(&reader->input, "data comes before any event");
	if (!reader->codec.event_count)
		codec_init(&reader->codec, &reader->events);
	return nullptr;
}

/* Takes in a record that is part of the header, and sets it to NULL. */
static struct error *absorb(struct reader *reader, const struct perf_event_header **taken)
{
	const struct perf_event_header *record = *taken;
	const uint8_t *body = (const uint8_t *)(record + 1);
	size_t size = record->size - sizeof(*record);

	if (record->type == PERF_RECORD_LOST_SAMPLES)
		reader->lost_samples += decode_lost(record);
	/* The trace follows its record, whose first field is its size. */
	if (record->type == RECORD_AUXTRACE && size >= sizeof(uint64_t))
		reader->input.to_skip = *(const uint64_t *)body;
	if (record->type != RECORD_ATTR && record->type != RECORD_FEATURE &&
	    record->type != RECORD_TRACING_DATA && record->type != RECORD_BUILD_ID)
		return prepare_codec(reader);
	*taken = nullptr;
	TRY(spend(reader, record->size));
	if (record->type == RECORD_ATTR)
		return take_attr(reader, body, size);
	if (record->type == RECORD_FEATURE)
		return take_feature(reader, body, size);
	if (record->type == RECORD_TRACING_DATA)
		return take_tracing_data(reader, body, size);
	reader->features.present[FEATURE_BUILD_ID] = true;
	buffer_add(&reader->features.sections[FEATURE_BUILD_ID], record, record->size);
	return nullptr;
}

struct error *reader_next(struct reader *reader, const struct perf_event_header **record)
{
	for (;;) {
		TRY(input_next(&reader->input, record));
		if (*record) {
			TRY(absorb(reader, record));
			if (*record)
				return nullptr;
			continue;
		}
		if (reader->input.cut_short)
			log_warning("%s ends inside a record; all before that was read",
				    reader->input.name);

		int result = reader->is_directory && !reader->others
				     ? open_part(reader, reader->next_part++)
				     : -ENOENT;

		if (result == -ENOENT)
			return nullptr;
		if (result)
			return error_errno(-result, "cannot open a file in %s", reader->path);
	}
}

struct error *reader_task_event(const struct reader *reader, const struct perf_event_header *record,
				struct task_event *event)
{
	if (!decode_task_event(&reader->codec, record, event))
		return input_damaged(&reader->input,
				     is_mmap_record(record) ? "a mapping's path does not end"
							    : "a record is too short for its kind");
	return nullptr;
}
