// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/decompress.h"

#include <errno.h>
#include <string.h>

#include "base/io.h"
#include "output/destination.h"
#include "perfdata/build_ids.h"

#define WRITE_SIZE (256 * KIB)

struct copy {
	struct reader *reader;
	struct destination destination;
	struct file_header header;
	struct buffer out;
	uint64_t written;
	struct build_ids ids;
};

static void free_copy(struct copy *copy)
{
	destination_close(&copy->destination);
	buffer_free(&copy->out);
	build_ids_free(&copy->ids);
}

static struct error *write_out(struct copy *copy)
{
	int result = write_all(copy->destination.fd, copy->out.data, copy->out.size);

	copy->written += TAKE(copy->out.size, 0);
	return result ? destination_write_error(copy->destination.path, -result) : nullptr;
}

static struct error *add_record(struct copy *copy, const struct perf_event_header *record)
{
	struct task_event event;

	/* A directory's files come one after another, so no round ends before the last. */
	if (record->type == RECORD_FINISHED_ROUND && copy->reader->is_directory)
		return nullptr;
	if (record->type == RECORD_AUXTRACE)
		return error_new("%s holds a hardware trace, which only perf can copy",
				 copy->reader->path);
	if (is_mmap_record(record)) {
		TRY(reader_task_event(copy->reader, record, &event));
		if (event.mapping.has_file)
			build_ids_claim(&copy->ids, &event);
	}
	buffer_add(&copy->out, record, record->size);
	return copy->out.size >= WRITE_SIZE ? write_out(copy) : nullptr;
}

static struct error *copy_data(struct copy *copy)
{
	const struct perf_event_header last = { RECORD_FINISHED_ROUND, .size = sizeof(last) };
	const struct perf_event_header *record;
	struct reader *reader = copy->reader;

	TRY(reader_next(reader, &record));

	size_t event_count = reader->events.count;

	if (!event_count)
		return input_damaged(&reader->input, "it has no events");
	container_head(&reader->events, &copy->header, &copy->out);
	while (record) {
		TRY(add_record(copy, record));
		TRY(reader_next(reader, &record));
	}
	if (reader->events.count != event_count)
		return input_damaged(&reader->input, "an event is described after the data began");
	buffer_add(&copy->out, &last, sizeof(last));
	copy->header.data.size = copy->written + copy->out.size - copy->header.data.offset;
	return nullptr;
}

struct error *decompress_recording(struct reader *reader, const char *path, uint64_t *size)
{
	AUTO(free_copy) struct copy copy = { reader };
	struct features *features = &reader->features;
	bool has_table = features->present[FEATURE_BUILD_ID];

	if (destination_is_pipe(path))
		return error_new("the output must be an ordinary file; name one with -o");
	TRY(destination_open(&copy.destination, path, false));
	TRY(copy_data(&copy));
	features->present[FEATURE_COMPRESSED] = features->present[FEATURE_DIR_FORMAT] = false;
	/* A pipe and an unfinished file have no table, and some readers look nowhere else. */
	if (!has_table)
		build_ids_write_table(&copy.ids, features);
	container_tail(features, &copy.header, &copy.out);
	TRY(write_out(&copy));

	int result = pwrite_all(copy.destination.fd, &copy.header, sizeof(copy.header), 0);

	*size = copy.written;
	return result ? destination_write_error(path, -result)
		      : destination_publish(&copy.destination);
}
