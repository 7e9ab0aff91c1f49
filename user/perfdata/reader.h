/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads a recording by bidrec or perf: a file, a directory or a pipe. Memory stays flat. */
#pragma once

#include "perfdata/container.h"
#include "perfdata/input.h"
#include "perfdata/records.h"

struct reader {
	/* In a pipe these arrive as records, so they are complete only at the end. */
	struct event_list events;
	struct features features;
	struct codec codec; /* once a record has been given */

	struct input input;
	const char *path;
	char *part_path;
	bool is_directory;
	int next_part;
	struct other_part *others; /* see reader_open_parts(); grown by APPEND */
	size_t other_count, current;
	uint64_t lost_samples; /* by the records given so far */
	uint64_t header_bytes;
};

/* Whether a path leads to a file or a directory that starts as a recording of any kind does. */
bool is_recording_file(const char *path);

#define AUTO_READER AUTO(reader_close)

/* "-" is standard input. Close the reader even if this fails. */
[[nodiscard]] struct error *reader_open(struct reader *reader, const char *path);
void reader_close(struct reader *reader);

/*
 * Gives the next record of the data, aligned and lasting until the next call, or NULL at the end.
 * Attrs, features and ids that come as records go into the reader instead.
 */
[[nodiscard]] struct error *reader_next(struct reader *reader,
					const struct perf_event_header **record);

/*
 * Opens all the files of a directory, and gives their number, or 1. From then on, reader_next()
 * reads only the one that was chosen last.
 */
[[nodiscard]] struct error *reader_open_parts(struct reader *reader, size_t *count);
void reader_choose_part(struct reader *reader, size_t index);

/* Decodes a record for which is_task_record() holds. */
[[nodiscard]] struct error *reader_task_event(const struct reader *reader,
					      const struct perf_event_header *record,
					      struct task_event *event);
