// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/stream.h"

#include "base/clock.h"

#define HAND_OVER_SIZE (256 * KIB)
#define BIN_SIZE (8 * KIB)
#define BATCH_SIZE MIB
#define LARGEST_BINNED 128

struct error *stream_close(struct stream *stream)
{
	compressor_destroy(TAKE_PTR(stream->compressor));
	for (size_t i = 0; i < STREAM_BINS; i++)
		buffer_free(&stream->bins[i]);
	buffer_free(&stream->batch);
	buffer_free(&stream->ready);
	buffer_free(&stream->scratch);
	return sink_destroy(TAKE_PTR(stream->sink));
}

static void hand_over(struct stream *stream)
{
	if (!stream->ready.size)
		return;
	stream->totals.written_bytes += stream->ready.size;
	sink_give(stream->sink, SINK_DATA, &stream->ready);
}

static void add(struct stream *stream, const void *records, size_t size, bool compress)
{
	compress = compress && compressor_reserve(stream->compressor, size, &stream->ready);
	if (!compress && stream->compressor)
		compressor_finish_record(stream->compressor, &stream->ready);
	if (compress)
		compressor_add(stream->compressor, records, size);
	else
		buffer_add(&stream->ready, records, size);
	stream->gathered += size;
	if (stream->ready.size >= HAND_OVER_SIZE)
		hand_over(stream);
}

void stream_add(struct stream *stream, const void *records, size_t size)
{
	add(stream, records, size, stream->compressor);
}

void stream_add_scratch(struct stream *stream)
{
	stream_add(stream, stream->scratch.data, stream->scratch.size);
}

static void empty_bin(struct stream *stream, struct buffer *bin)
{
	if (!bin->size)
		return;
	stream->gathered -= bin->size;
	stream_add(stream, bin->data, bin->size);
	bin->size = 0;
}

/* Zstd's tables are cold after a pause, so samples that come a few at a time go to it together. */
static void empty_batch(struct stream *stream)
{
	const uint8_t *piece = stream->batch.data, *end = piece + stream->batch.size, *at = piece;

	stream->gathered -= TAKE(stream->batch.size, 0);
	for (size_t size; at < end; at += size) {
		size = ((const struct perf_event_header *)at)->size;
		if (at > piece && at + size - piece > (long)BIN_SIZE) {
			stream_add(stream, piece, at - piece);
			piece = at;
		}
	}
	if (end > piece)
		stream_add(stream, piece, end - piece);
}

void stream_batch_sample(struct stream *stream, const struct perf_event_header *sample)
{
	buffer_add(&stream->batch, sample, sample->size);
	stream->gathered += sample->size;
	if (stream->batch.size >= BATCH_SIZE)
		empty_batch(stream);
}

static void empty_bins(struct stream *stream)
{
	empty_batch(stream);
	for (size_t i = 0; i < STREAM_BINS; i++)
		empty_bin(stream, &stream->bins[i]);
}

/* A long sample, or one from the kernel, gains more from following the one before it in time. */
static bool add_to_bin(struct stream *stream, const struct perf_event_header *header)
{
	struct buffer *bin = &stream->bins[header->size / 8 % STREAM_BINS];

	if (!stream->uses_bins || header->size > LARGEST_BINNED ||
	    (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return false;
	buffer_add(bin, header, header->size);
	stream->gathered += header->size;
	if (bin->size >= BIN_SIZE)
		empty_bin(stream, bin);
	return true;
}

void stream_add_sample(struct stream *stream, const struct perf_event_header *sample)
{
	if (!add_to_bin(stream, sample))
		stream_add(stream, sample, sample->size);
}

void stream_add_plain(struct stream *stream, const void *records, size_t size)
{
	empty_bins(stream);
	add(stream, records, size, false);
}

bool stream_admit_sample(struct stream *stream, uint64_t time)
{
	if (sink_is_full(stream->sink) || time < stream->refused_until) {
		stream_lose_samples(stream, 1);
		return false;
	}
	stream->first_sample = MIN(stream->first_sample ?: time, time);
	stream->last_sample = MAX(stream->last_sample, time);
	return true;
}

void stream_lose_samples(struct stream *stream, uint64_t count)
{
	stream->unreported_losses += count;
	stream->totals.lost_samples += count;
}

void stream_flush(struct stream *stream)
{
	empty_bins(stream);
	if (stream->unreported_losses) {
		encode_lost_samples(&stream->scratch, stream->codec,
				    atomic_exchange(&stream->unreported_losses, 0), clock_now());
		stream_add_scratch(stream);
	}
	if (stream->compressor)
		compressor_finish_record(stream->compressor, &stream->ready);
	hand_over(stream);
	stream->totals.plain_bytes += TAKE(stream->gathered, 0);
}

void stream_flush_if_due(struct stream *stream)
{
	if (stream->gathered >= stream->flush_size)
		stream_flush(stream);
}
