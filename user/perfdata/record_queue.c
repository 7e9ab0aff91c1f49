// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/record_queue.h"

#include <string.h>

struct entry {
	uint64_t time;
	size_t at;
};

void record_queue_free(struct record_queue *queue)
{
	buffer_free(&queue->records);
	buffer_free(&queue->index);
}

struct perf_event_header *record_queue_add(struct record_queue *queue,
					   const struct perf_event_header *record, uint64_t time)
{
	struct entry *entry = buffer_extend(&queue->index, sizeof(*entry));

	*entry = (struct entry){ time, queue->records.size };
	queue->is_unsorted |= entry->at && entry[-1].time > time;
	return memcpy(buffer_extend(&queue->records, roundup(record->size, sizeof(uint64_t))),
		      record, record->size);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->at > b->at) - (a->at < b->at);
}

void record_queue_drain(struct record_queue *queue, uint64_t until,
			void (*take)(void *context, const struct perf_event_header *record),
			void *context)
{
	struct entry *entries = (struct entry *)queue->index.data;
	size_t count = queue->index.size / sizeof(*entries);
	struct record_queue later = {};

	if (TAKE(queue->is_unsorted, false))
		qsort(entries, count, sizeof(*entries), compare_entries);
	if (!count || entries->time > until)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct perf_event_header *record =
			(const void *)(queue->records.data + entries[i].at);

		if (entries[i].time > until)
			record_queue_add(&later, record, entries[i].time);
		else
			take(context, record);
	}
	queue->records.size = queue->index.size = 0;
	buffer_add(&queue->records, later.records.data, later.records.size);
	buffer_add(&queue->index, later.index.data, later.index.size);
	record_queue_free(&later);
}
