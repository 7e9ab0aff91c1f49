// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/drain.h"

#include "base/thread.h"

/* The kernel shortens a stack dump that would not fit in a record. */
#define LARGEST_UNSHORTENED (RECORD_MAX_SIZE - 64)

struct sample_start {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
};

void drain_init(struct drain *drain, const struct event_list *events, struct stream *stream,
		bool filtered)
{
	*drain = (struct drain){ events, stream, .filtered = filtered,
				 .samples = NEW_ARRAY(atomic_ullong, events->count),
				 .mutex = PTHREAD_MUTEX_INITIALIZER };
}

void drain_free(struct drain *drain)
{
	free(drain->rings);
	free(drain->samples);
	buffer_free(&drain->batch);
	buffer_free(&drain->sightings);
}

static int compare_ids(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The kernel hands out ids in rising order. */
static size_t event_of(struct drain *drain, uint64_t id)
{
	for (size_t i = 0; id != drain->last_id && i < drain->events->count; i++) {
		const struct event *event = &drain->events->events[i];

		if (bsearch(&id, event->ids, event->id_count, sizeof(id), compare_ids)) {
			drain->last_id = id;
			drain->last_event = i;
		}
	}
	return drain->last_event;
}

static void end_run(struct drain *drain, struct sighting *run)
{
	if (run->first)
		buffer_add(&drain->batch, run, sizeof(*run));
	run->first = 0;
}

static void extend_run(struct drain *drain, struct sighting *run, uint32_t pid, uint64_t time)
{
	if (run->pid != pid)
		end_run(drain, run);
	*run = (struct sighting){ pid, run->first ?: time, time };
}

/*
 * A sample ends with the size of its stack dump, the dump, and how much of it is filled. Readers
 * use only the filled part, so only that is written.
 */
static bool add_sample(struct drain *drain, const struct perf_event_header *record, size_t event,
		       uint64_t time)
{
	const uint64_t *end = (const uint64_t *)record + record->size / 8;
	uint64_t asked = drain->events->events[event].attr.sample_stack_user, filled = end[-1];
	const uint64_t *size_field = end - MIN(asked / 8 + 2, record->size / 8);

	if (!asked || !filled || filled >= asked || record->size > LARGEST_UNSHORTENED ||
	    *size_field != asked)
		return stream_add_sample(drain->stream,
					 &(struct iovec){ (void *)record, record->size }, 1, time);

	uint64_t kept = roundup(filled, 8);
	struct perf_event_header header = { record->type, record->misc,
					    record->size - (asked - kept) };
	const struct iovec pieces[] = {
		{ &header, sizeof(header) },
		{ (void *)(record + 1), (const char *)size_field - (const char *)(record + 1) },
		{ &kept, sizeof(kept) },
		{ (void *)(size_field + 1), kept },
		{ &filled, sizeof(filled) },
	};

	return stream_add_sample(drain->stream, pieces, ARRAY_SIZE(pieces), time);
}

static void take_sample(struct drain *drain, const struct perf_event_header *record)
{
	const uint64_t *fields = (const uint64_t *)(record + 1);
	size_t event = drain->events->count > 1 ? event_of(drain, *fields++) : 0;
	const struct sample_start *sample = (const void *)fields;

	if (!add_sample(drain, record, event, sample->time))
		return;
	atomic_store_explicit(&drain->samples[event], drain->samples[event] + 1,
			      memory_order_relaxed);
	/* Neither the idle task nor one that has been reaped has mappings. */
	if (sample->pid && sample->pid != KERNEL_PID)
		extend_run(drain, &drain->run, sample->pid, sample->time);
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		extend_run(drain, &drain->in_kernel, KERNEL_PID, sample->time);
}

static void take_record(void *context, const struct perf_event_header *record)
{
	struct drain *drain = context;

	if (record->type == PERF_RECORD_THROTTLE)
		drain->throttles++;
	if (record->type == PERF_RECORD_SAMPLE) {
		take_sample(drain, record);
	} else if (record->type == PERF_RECORD_LOST) {
		uint64_t count = ((const uint64_t *)record)[2];

		drain->lost_in_rings += count;
		stream_lose_samples(drain->stream, count);
	} else if (sink_is_full(drain->stream->sink)) {
		stream_lose_samples(drain->stream, 1);
	} else if (!drain->filtered || record->type == PERF_RECORD_KSYMBOL) {
		stream_add(drain->stream, &(struct iovec){ (void *)record, record->size }, 1);
	}
}

void drain_mark(struct drain *drain)
{
	for (size_t i = 0; i < drain->ring_count; i++)
		ring_mark(drain->rings[i]);
}

void drain_read(struct drain *drain)
{
	for (size_t i = 0; i < drain->ring_count; i++) {
		ring_read(drain->rings[i], take_record, drain);
		end_run(drain, &drain->run);
	}
	end_run(drain, &drain->in_kernel);
	stream_flush_if_due(drain->stream);

	LOCKED(&drain->mutex);
	buffer_add(&drain->sightings, drain->batch.data, TAKE(drain->batch.size, 0));
}

void drain_take_sightings(struct drain *drain, struct buffer *sightings)
{
	LOCKED(&drain->mutex);
	buffer_add(sightings, drain->sightings.data, TAKE(drain->sightings.size, 0));
}
