// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/merge.h"

#include "base/clock.h"

void merge_free(struct merge *merge)
{
	free(TAKE_PTR(merge->next_times));
}

void merge_begin(struct merge *merge)
{
	if (!merge->next_times)
		merge->next_times = NEW_ARRAY(uint64_t, merge->ring_count);
	for (size_t i = 0; i < merge->ring_count; i++) {
		ring_mark(&merge->rings[i]);
		merge->next_times[i] = 0;
	}
	merge->earliest = 0;
}

/* Returns the time of the first sample that it leaves, or NEVER. */
static uint64_t advance_ring(struct merge *merge, struct ring *ring, uint64_t until)
{
	const struct consumer *consumer = &merge->consumer;
	struct sample sample;

	for (const struct perf_event_header *record; (record = ring_peek(ring));
	     ring->position += record->size) {
		ring_prefetch(ring, ring->position + 2ULL * record->size, CACHE_LINE);
		if (record->type != PERF_RECORD_SAMPLE ||
		    !codec_decode_sample(merge->codec, record, &sample))
			merge->take_record(consumer->context, record);
		else if (sample.time < until)
			consumer->take_sample(consumer->context, &sample);
		else
			return sample.time;
	}
	return NEVER;
}

void merge_advance(struct merge *merge, uint64_t until)
{
	if (merge->earliest >= until)
		return;
	merge->earliest = NEVER;
	for (size_t i = 0; i < merge->ring_count; i++) {
		merge->current = i;
		if (merge->next_times[i] < until)
			merge->next_times[i] = advance_ring(merge, &merge->rings[i], until);
		merge->earliest = MIN(merge->earliest, merge->next_times[i]);
	}
}

void merge_take(void *context, const struct task_event *event)
{
	struct merge *merge = context;

	merge_advance(merge, event->time);
	merge->consumer.take_event(merge->consumer.context, event);
}
