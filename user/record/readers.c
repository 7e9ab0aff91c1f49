// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/readers.h"

#include <sched.h>
#include <utlist.h>

#include "base/thread.h"

/* A ring's room is freed span by span. */
#define LONGEST_SPAN (32 * KIB)
#define LARGE_BATCH 24

/* Records that follow each other in a ring. */
struct span {
	const struct ring *ring;
	uint64_t start, end;
	struct address_space space;	  /* a snapshot; only the event loop frees it */
	struct deferred_sample *deferred; /* those that were moved and must wait */
};

struct ring_reader {
	struct stream *stream;
	struct sample_writer *writer;
	struct buffer wrapped;

	const struct thread_cpus *cpus; /* NULL for the event loop's */
	pthread_t thread;
	bool running;
	pthread_mutex_t mutex; /* for the rest */
	pthread_cond_t has_work;
	struct buffer to_move, moved; /* of spans */
	bool must_flush, must_stop;
};

/* What has been taken from one ring, and not yet moved. */
struct taken {
	struct ring_reader *reader;
	struct buffer spans;
	uint64_t moved, end; /* the positions before and after those */
};

struct readers {
	struct readers_settings settings;
	struct ring_reader *all;
	size_t count;
	struct taken *taken; /* for each ring */
	uint64_t *samples;   /* for each event */
	uint64_t lost_in_rings, throttles;
};

#define FOR_EACH_SPAN(at, buffer)                                                                  \
	for (struct span *at = (struct span *)(buffer)->data;                                      \
	     at && at < (struct span *)((buffer)->data + (buffer)->size); at++)

static void move_record(const struct ring_reader *reader, const struct perf_event_header *record,
			const struct address_space *space, struct deferred_sample **deferred)
{
	struct deferred_sample *sample;

	if (record->type != PERF_RECORD_SAMPLE)
		stream_add(reader->stream, record, record->size);
	else if ((sample = sample_writer_add(reader->writer, record, space)))
		DL_APPEND(*deferred, sample);
}

static void move_spans(struct ring_reader *reader, const struct buffer *spans)
{
	const struct perf_event_header *record;

	/* A sample with a large dump is a span by itself. */
	if (spans->size >= LARGE_BATCH * sizeof(struct span))
		sample_writer_begin_batch(reader->writer);
	FOR_EACH_SPAN(span, spans) {
		if (span->end - span->start > LONGEST_SPAN)
			ring_prefetch(span->ring, span->end - CACHE_LINE, USUAL_STACK);
		for (uint64_t at = span->start; at < span->end; at += record->size) {
			record = ring_record(span->ring, at, &reader->wrapped);
			move_record(reader, record, &span->space, &span->deferred);
		}
		ring_release(span->ring, span->end);
	}
	stream_flush_if_due(reader->stream);
}

static void free_spans(const struct readers *readers, struct buffer *spans)
{
	FOR_EACH_SPAN(span, spans) {
		if (span->deferred)
			deferred_take(readers->settings.deferred, &span->deferred);
		address_space_free(&span->space);
	}
	spans->size = 0;
}

static void *run_reader(void *context)
{
	struct ring_reader *reader = context;
	AUTO_BUFFER struct buffer spans = {};

	sched_setaffinity(0, sizeof(struct cpus), (const cpu_set_t *)&reader->cpus->runs_on);

	LOCKED(&reader->mutex);
	while (reader->to_move.size || !reader->must_stop) {
		if (!reader->to_move.size && !reader->must_flush) {
			pthread_cond_wait(&reader->has_work, &reader->mutex);
			continue;
		}

		bool must_flush = TAKE(reader->must_flush, false);

		spans = TAKE(reader->to_move, spans);
		pthread_mutex_unlock(&reader->mutex);
		move_spans(reader, &spans);
		if (must_flush)
			stream_flush(reader->stream);
		pthread_mutex_lock(&reader->mutex);
		buffer_add(&reader->moved, spans.data, TAKE(spans.size, 0));
	}
	return nullptr;
}

static struct error *start_reader(struct readers *readers)
{
	const struct readers_settings *settings = &readers->settings;
	size_t index = readers->count++, threads = settings->plan->count;
	struct ring_reader *reader = &readers->all[index];

	*reader = (struct ring_reader){ .stream = writer_stream(settings->writer,
								threads ? index + 1 : 0),
					.cpus = threads ? &settings->plan->threads[index] : nullptr,
					.mutex = PTHREAD_MUTEX_INITIALIZER,
					.has_work = PTHREAD_COND_INITIALIZER };
	reader->writer = sample_writer_create(settings->stacks, reader->stream);
	for (size_t i = 0; i < settings->ring_count; i++) {
		if (!index || cpus_has(&reader->cpus->reads, settings->rings[i].cpu))
			readers->taken[i].reader = reader;
	}
	if (threads)
		TRY(thread_start(&reader->thread, run_reader, reader));
	reader->running = threads;
	return nullptr;
}

struct error *readers_create(const struct readers_settings *settings, struct readers **out)
{
	struct readers *readers = NEW(struct readers);
	struct error *error = nullptr;

	readers->settings = *settings;
	readers->all = NEW_ARRAY(struct ring_reader, settings->plan->count);
	readers->taken = NEW_ARRAY(struct taken, settings->ring_count);
	readers->samples = NEW_ARRAY(uint64_t, settings->stacks->codec->event_count);
	while (readers->count < MAX(settings->plan->count, 1) && !error)
		error = start_reader(readers);
	if (error)
		readers_destroy(readers);
	else
		*out = readers;
	return error;
}

void readers_destroy(struct readers *readers)
{
	if (!readers)
		return;
	readers_stop(readers);
	for (size_t i = 0; i < readers->count; i++) {
		sample_writer_destroy(readers->all[i].writer);
		buffer_free(&readers->all[i].wrapped);
		buffer_free(&readers->all[i].to_move);
		buffer_free(&readers->all[i].moved);
	}
	for (size_t i = 0; i < readers->settings.ring_count; i++) {
		free_spans(readers, &readers->taken[i].spans);
		buffer_free(&readers->taken[i].spans);
	}
	free(readers->all);
	free(readers->taken);
	free(readers->samples);
	free(readers);
}

/* Adds the bytes at a ring's position to its last span, or to a new one. */
static void add_bytes(struct readers *readers, size_t index, size_t size,
		      const struct address_space *space)
{
	static const struct address_space none;
	const struct ring *ring = &readers->settings.rings[index];
	struct taken *taken = &readers->taken[index];
	struct buffer *spans = &taken->spans;
	struct span *last = spans->size ? (struct span *)(spans->data + spans->size) - 1 : nullptr;

	space = space ?: &none;
	taken->end = ring->position + size;
	if (!last || last->end != ring->position || last->space.root != space->root ||
	    taken->end - last->start > LONGEST_SPAN) {
		last = buffer_extend(spans, sizeof(*last));
		*last = (struct span){ .ring = ring,
				       .start = ring->position,
				       .space = address_space_snapshot(space) };
	}
	last->end = taken->end;
}

void readers_take_sample(struct readers *readers, size_t ring, const struct sample *sample,
			 const struct address_space *space)
{
	if (!stream_admit_sample(readers->taken[ring].reader->stream, sample->time))
		return;
	readers->samples[sample->event]++;
	add_bytes(readers, ring, sample->record->size, space);
}

void readers_add_sample(struct readers *readers, const struct sample *sample,
			const struct address_space *space)
{
	if (!stream_admit_sample(writer_stream(readers->settings.writer, 0), sample->time))
		return;
	readers->samples[sample->event]++;
	deferred_add(readers->settings.deferred, sample->record,
		     space ?: &(struct address_space){});
}

void readers_take_record(struct readers *readers, size_t ring,
			 const struct perf_event_header *record)
{
	struct stream *stream = readers->taken[ring].reader->stream;

	readers->throttles += record->type == PERF_RECORD_THROTTLE;
	if (record->type == PERF_RECORD_LOST) {
		readers->lost_in_rings += decode_lost(record);
		stream_lose_samples(stream, decode_lost(record));
	} else if (sink_is_full(stream->sink)) {
		stream_lose_samples(stream, 1);
	} else if (!readers->settings.filtered || record->type == PERF_RECORD_KSYMBOL) {
		add_bytes(readers, ring, record->size, nullptr);
	}
}

static void hand_over(const struct readers *readers, struct ring_reader *reader,
		      struct buffer *spans)
{
	LOCKED(&reader->mutex);
	buffer_add(&reader->to_move, spans->data, TAKE(spans->size, 0));
	free_spans(readers, &reader->moved);
	pthread_cond_signal(&reader->has_work);
}

/* Ring by ring, since a sample is most like the one before it on its CPU. */
void readers_move(struct readers *readers, size_t least)
{
	bool is_due = false;

	for (size_t i = 0; i < readers->settings.ring_count; i++)
		is_due |= readers->settings.rings[i].position - readers->taken[i].moved >= least;
	for (size_t i = 0; is_due && i < readers->settings.ring_count; i++) {
		const struct ring *ring = &readers->settings.rings[i];
		struct taken *taken = &readers->taken[i];

		taken->moved = ring->position;
		/* An empty span frees the room of records that were left out. */
		if (taken->end != ring->position)
			add_bytes(readers, i, 0, nullptr);
		if (!taken->reader->running) {
			move_spans(taken->reader, &taken->spans);
			free_spans(readers, &taken->spans);
		} else if (taken->spans.size) {
			hand_over(readers, taken->reader, &taken->spans);
		}
	}
}

static void tell_threads(struct readers *readers, bool to_stop)
{
	for (struct ring_reader *reader = readers->all; reader < readers->all + readers->count;
	     reader++) {
		LOCKED(&reader->mutex);
		*(to_stop ? &reader->must_stop : &reader->must_flush) = true;
		free_spans(readers, &reader->moved);
		pthread_cond_signal(&reader->has_work);
	}
}

void readers_flush(struct readers *readers)
{
	tell_threads(readers, false);
}

void readers_stop(struct readers *readers)
{
	tell_threads(readers, true);
	for (struct ring_reader *reader = readers->all; reader < readers->all + readers->count;
	     reader++) {
		if (TAKE(reader->running, false))
			pthread_join(reader->thread, nullptr);
		free_spans(readers, &reader->moved);
	}
}

void readers_count_last_losses(struct readers *readers, uint64_t lost, uint64_t lost_waits)
{
	stream_lose_samples(readers->all->stream,
			    lost - MIN(lost, readers->lost_in_rings) + lost_waits);
}

uint64_t readers_samples(const struct readers *readers, size_t event)
{
	return readers->samples[event];
}

uint64_t readers_throttles(const struct readers *readers)
{
	return readers->throttles;
}
