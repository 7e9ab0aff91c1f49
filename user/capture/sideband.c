// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/sideband.h"

#include <string.h>
#include <time.h>

#include "perfdata/records.h"

void sideband_free(struct sideband *sideband)
{
	record_queue_free(&sideband->queue);
	codec_free(&sideband->codec);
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

void sideband_note_gap(struct sideband *sideband)
{
	sideband->lost_since = MIN(sideband->lost_since ?: UINT64_MAX, sideband->ring_time);
}

void sideband_take(struct sideband *sideband, const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_LOST) {
		sideband->lost += decode_lost(record);
		sideband_note_gap(sideband);
		return;
	}
	sideband->ring_time = codec_time(&sideband->codec, record);

	struct perf_event_header *copy =
		record_queue_add(&sideband->queue, record, sideband->ring_time);

	/* Another listener's flag can arrive here, over a device and inode. */
	if (copy->type == PERF_RECORD_MMAP2)
		copy->misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
}

struct draining {
	const struct codec *codec;
	const struct task_sink *sink;
};

static void pass_on(void *context, const struct perf_event_header *record)
{
	const struct draining *draining = context;
	struct task_event event;

	if (decode_task_event(draining->codec, record, &event) && event.pid &&
	    (event.kind != TASK_MAPPING || event.mapping.prot & PROT_EXEC ||
	     event.mapping.has_file))
		draining->sink->take(draining->sink->context, &event);
}

void sideband_drain(struct sideband *sideband, uint64_t until, const struct task_sink *sink)
{
	record_queue_drain(&sideband->queue, until, pass_on,
			   &(struct draining){ &sideband->codec, sink });
}
