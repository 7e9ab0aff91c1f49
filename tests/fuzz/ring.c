// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A record of BPF's ring, and a run of side-band records. */
#include "capture/bpf_ring.h"
#include "capture/sideband.h"
#include "fuzz.h"
#include "perfdata/records.h"

static struct sideband sideband;

static void encode(void *context, const struct task_event *event)
{
	struct buffer *record = context;

	encode_task_event(record, &sideband.codec, event);
	assert(record->size % 8 == 0 && record->size <= RECORD_MAX_SIZE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer record = {};
	AUTO(event_list_free) struct event_list events = {};
	const struct task_sink sink = { encode, &record };

	sideband_add_event(&events, true, true);
	codec_init(&sideband.codec, &events);
	bpf_ring_decode(data, size, &sink);
	for (const struct perf_event_header *header; size >= sizeof(*header);
	     data += header->size, size -= header->size) {
		header = (const void *)data;
		if (!header->size || header->size > size || header->size % 8)
			break;
		sideband_take(&sideband, header);
	}
	sideband_drain(&sideband, INT64_MAX, &sink);
	sideband_free(&sideband);
	return 0;
}
