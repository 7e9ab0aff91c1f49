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
	uint64_t header_bytes;
};

#define AUTO_READER AUTO(reader_close)

/* "-" is standard input. Close the reader even if this fails. */
MUST_CHECK struct error *reader_open(struct reader *reader, const char *path);
void reader_close(struct reader *reader);

/*
 * Gives the next record of the data, aligned and lasting until the next call, or NULL at the end.
 * Attrs, features and ids that come as records go into the reader instead.
 */
MUST_CHECK struct error *reader_next(struct reader *reader,
				     const struct perf_event_header **record);

/* Decodes a record for which is_task_record() holds. */
MUST_CHECK struct error *reader_task_event(const struct reader *reader,
					   const struct perf_event_header *record,
					   struct task_event *event);
