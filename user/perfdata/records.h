/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's records other than samples, in both directions. */
#pragma once

#include "perfdata/codec.h"
#include "perfdata/format.h"

/* Each of these replaces the contents of `out` with one record. */
void encode_task_event(struct buffer *out, const struct codec *codec,
		       const struct task_event *event);
void encode_lost_samples(struct buffer *out, const struct codec *codec, uint64_t count,
			 uint64_t time);
void encode_lost_mappings(struct buffer *out, const struct codec *codec, uint64_t count,
			  uint64_t time);

static inline bool is_mmap_record(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
}

static inline bool is_task_record(const struct perf_event_header *record)
{
	return is_mmap_record(record) || record->type == PERF_RECORD_COMM ||
	       record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
}

/* False for another kind of record, or a damaged one. A path points into the record. */
bool decode_task_event(const struct codec *codec, const struct perf_event_header *record,
		       struct task_event *event);

/* A KSYMBOL record that adds a function, as a mapping of the kernel. */
bool decode_function(const struct codec *codec, const struct perf_event_header *record,
		     struct task_event *event);

/* The count in a LOST or LOST_SAMPLES record; 0 for any other. */
uint64_t decode_lost(const struct perf_event_header *record);
