// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/sideband.h"

#include <string.h>
#include <time.h>

#include "perfdata/mmap_record.h"

/* Every record ends with the pid, the tid and the time. */
#define TRAILER_SIZE 16

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char comm[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

void sideband_free(struct sideband *sideband)
{
	buffer_free(&sideband->records);
}

/* attr.build_id stays off: the kernel leaks that flag into the records of other listeners. */
void sideband_add_event(struct event_list *list, bool data_mappings, bool follow_children)
{
	size_t index = list->count;

	*APPEND(list->events, list->count) = (struct event){
		.leader = index,
		.name = must(strdup("dummy")),
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .size = sizeof(struct perf_event_attr),
			  .config = PERF_COUNT_SW_DUMMY,
			  .sample_period = 1,
			  .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
			  .exclude_kernel = true,
			  .exclude_hv = true,
			  .mmap = true,
			  .mmap2 = true,
			  .mmap_data = data_mappings,
			  .inherit_thread = !follow_children,
			  .comm = true,
			  .comm_exec = true,
			  .task = true,
			  .sample_id_all = true,
			  .use_clockid = true,
			  .clockid = CLOCK_MONOTONIC },
	};
}

static uint64_t time_of(const struct perf_event_header *record)
{
	return ((const uint64_t *)record)[record->size / 8 - 1];
}

void sideband_note_gap(struct sideband *sideband)
{
	sideband->lost_since = MIN(sideband->lost_since ?: UINT64_MAX, sideband->ring_time);
}

void sideband_take(void *context, const struct perf_event_header *record)
{
	struct sideband *sideband = context;

	if (record->size < sizeof(struct task_record) + sizeof(uint64_t) || record->size % 8)
		return;
	if (record->type == PERF_RECORD_LOST) {
		sideband->lost += ((const uint64_t *)record)[2];
		sideband_note_gap(sideband);
		return;
	}
	sideband->ring_time = time_of(record);

	struct perf_event_header *copy = buffer_extend(&sideband->records, record->size);

	/* Another listener's flag can arrive here, over a device and inode. */
	memcpy(copy, record, record->size);
	if (copy->type == PERF_RECORD_MMAP2)
		copy->misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
}

static bool decode(const struct perf_event_header *record, struct task_event *event)
{
	const struct comm_record *comm = (const void *)record;
	const struct task_record *task = (const void *)record;

	switch (record->type) {
	case PERF_RECORD_MMAP2:
		return mmap_record_decode(record, false, event) &&
		       (event->mapping.prot & PROT_EXEC || event->mapping.has_file);
	case PERF_RECORD_COMM:
		*event = (struct task_event){ record->misc & PERF_RECORD_MISC_COMM_EXEC
						      ? TASK_EXEC
						      : TASK_RENAME,
					      comm->pid, comm->tid };
		memcpy(event->comm, comm->comm,
		       MIN(record->size - sizeof(*comm) - TRAILER_SIZE, sizeof(event->comm) - 1));
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		*event = (struct task_event){ record->type == PERF_RECORD_FORK ? TASK_FORK
									       : TASK_EXIT,
					      task->pid,
					      task->tid,
					      .parent_pid = task->parent_pid,
					      .parent_tid = task->parent_tid,
					      .fork_kind = FORK_MAY_SHARE,
					      .may_be_detached = true };
		return true;
	default:
		return false;
	}
}

static int compare_records(const void *left, const void *right)
{
	const struct perf_event_header *a = *(void *const *)left, *b = *(void *const *)right;

	if (time_of(a) != time_of(b))
		return time_of(a) < time_of(b) ? -1 : 1;
	return (a > b) - (a < b);
}

void sideband_drain(struct sideband *sideband, uint64_t until, const struct task_sink *sink)
{
	AUTO_BUFFER struct buffer records = TAKE(sideband->records, (struct buffer){ 0 });
	AUTO_FREE const struct perf_event_header **order = NULL;
	size_t count = 0;

	for (size_t at = 0; at < records.size; at += order[count - 1]->size)
		*APPEND(order, count) = (const void *)(records.data + at);
	if (count)
		qsort(order, count, sizeof(void *), compare_records);
	for (size_t i = 0; i < count; i++) {
		struct task_event event;

		if (time_of(order[i]) > until) {
			buffer_add(&sideband->records, order[i], order[i]->size);
		} else if (decode(order[i], &event) && event.pid) {
			event.time = time_of(order[i]);
			sink->take(sink->context, &event);
		}
	}
}
