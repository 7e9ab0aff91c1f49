/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's mapping records, which both the side-band source and the reader meet. */
#pragma once

#include <linux/perf_event.h>

#include "model/task_event.h"

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset; /* in an MMAP record, the path follows these */
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct build_id id; /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
	};
	uint32_t prot, flags;
	char path[];
};

static inline bool is_mmap_record(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2;
}

/*
 * Reads an aligned MMAP or MMAP2 record; false if it is damaged. The path points into the record.
 * The time is set if `timed`: if the record's trailer starts with TID and TIME.
 */
bool mmap_record_decode(const struct perf_event_header *header, bool timed,
			struct task_event *event);
