/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The records of one file, on their way to its sink. */
#pragma once

#include <stdatomic.h>

#include "output/sink.h"
#include "perfdata/compress.h"
#include "perfdata/records.h"

/*
 * Readers sort a round by time, so its order in the file is free, and short samples compress better
 * beside others of their size. They are gathered in bins. perf's sort makes one more pass over all
 * CPUs' samples for each bin, so larger machines do without.
 */
#define STREAM_BINS 7
#define STREAM_BINS_MAX_CPUS 16

/* Any thread may read these. */
struct stream_totals {
	atomic_ullong plain_bytes, written_bytes, lost_samples;
};

struct stream {
	/* These belong to the thread that adds records. */
	struct sink *sink;
	struct compressor *compressor; /* or NULL */
	const struct codec *codec;
	uint64_t flush_size;
	bool uses_bins;
	struct buffer bins[STREAM_BINS], batch;
	struct buffer ready; /* records that the sink has not been given */
	struct buffer scratch;
	uint64_t gathered; /* plain bytes since the last flush */

	/* These belong to the thread that admits samples. */
	uint64_t refused_until;
	uint64_t first_sample, last_sample;

	atomic_ullong unreported_losses; /* of samples */
	struct stream_totals totals;
};

/* Frees what the stream holds, waits for its sink, and returns the sink's first failure. */
[[nodiscard]] struct error *stream_close(struct stream *stream);

/* Adds whole records. */
void stream_add(struct stream *stream, const void *records, size_t size);

/* Adds the record in `scratch`. */
void stream_add_scratch(struct stream *stream);

/* Adds whole records outside the compressed data, and after all that came before. */
void stream_add_plain(struct stream *stream, const void *records, size_t size);

/* Whether a sample is to be added. If the backlog is full or it is refused, it counts as lost. */
bool stream_admit_sample(struct stream *stream, uint64_t time);

/* Adds a sample that was admitted. */
void stream_add_sample(struct stream *stream, const struct perf_event_header *sample);

/* The same, for a short one that comes with few others. */
void stream_batch_sample(struct stream *stream, const struct perf_event_header *sample);

void stream_lose_samples(struct stream *stream, uint64_t count);

/* Gives the sink all that has been added. */
void stream_flush(struct stream *stream);

/* The same, if `flush_size` bytes have gathered. */
void stream_flush_if_due(struct stream *stream);
