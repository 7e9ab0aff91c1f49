// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/features.h"

#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "perfdata/compress.h"

static void describe_machine(struct features *features)
{
	struct utsname names;
	struct sysinfo memory;

	uname(&names);
	sysinfo(&memory);
	features_add_string(features_begin(features, FEATURE_HOSTNAME), names.nodename);
	features_add_string(features_begin(features, FEATURE_OSRELEASE), names.release);
	features_add_string(features_begin(features, FEATURE_VERSION), "bidrec " BIDREC_VERSION);
	features_add_string(features_begin(features, FEATURE_ARCH), names.machine);
	buffer_add_u64(features_begin(features, FEATURE_TOTAL_MEM),
		       (uint64_t)memory.totalram * memory.mem_unit / KIB);

	struct buffer *cpus = features_begin(features, FEATURE_NRCPUS);

	buffer_add_u32(cpus, get_nprocs_conf());
	buffer_add_u32(cpus, get_nprocs());
}

/* Lets readers turn sample times into times of day. */
static void describe_clock(struct features *features)
{
	struct buffer *out = features_begin(features, FEATURE_CLOCK_DATA);
	const uint32_t version = 1;
	struct timespec resolution;

	buffer_add_u32(out, version);
	buffer_add_u32(out, CLOCK_MONOTONIC);
	buffer_add_u64(out, clock_read(CLOCK_REALTIME));
	buffer_add_u64(out, clock_now());
	clock_getres(CLOCK_MONOTONIC, &resolution);
	buffer_add_u64(features_begin(features, FEATURE_CLOCKID), timespec_ns(resolution));
}

static void describe_events(struct features *features, const struct event_list *list)
{
	struct buffer *out = features_begin(features, FEATURE_EVENT_DESC);

	buffer_add_u32(out, list->count);
	buffer_add_u32(out, PERFDATA_ATTR_SIZE);
	for (size_t i = 0; i < list->count; i++) {
		const struct event *event = &list->events[i];

		container_add_attr(out, event);
		buffer_add_u32(out, event->id_count);
		features_add_string(out, event->name);
		buffer_add(out, event->ids, event->id_count * sizeof(uint64_t));
		if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			features_begin(features, FEATURE_BRANCH_STACK);
	}
}

static void describe_groups(struct features *features, const struct event_list *list)
{
	AUTO_BUFFER struct buffer groups = {};
	uint32_t count = 0;

	for (size_t first = 0, end; first < list->count; first = end) {
		for (end = first + 1; end < list->count && list->events[end].leader == first;)
			end++;
		if (end - first < 2)
			continue;
		features_add_string(&groups, list->events[first].group_name ?: "{anon_group}");
		buffer_add_u32(&groups, first);
		buffer_add_u32(&groups, end - first);
		count++;
	}
	if (count) {
		struct buffer *out = features_begin(features, FEATURE_GROUP_DESC);

		buffer_add_u32(out, count);
		buffer_add(out, groups.data, groups.size);
	}
}

void features_describe(struct features *features, const struct event_list *events,
		       char *const *argv)
{
	struct buffer *words = features_begin(features, FEATURE_CMDLINE);
	uint32_t count = 0;

	while (argv[count])
		count++;
	buffer_add_u32(words, count);
	for (uint32_t i = 0; i < count; i++)
		features_add_string(words, argv[i]);
	describe_machine(features);
	features_describe_cpus(features);
	describe_clock(features);
	describe_events(features, events);
	describe_groups(features, events);
}

void features_set_compression(struct features *features, int level, uint32_t ratio)
{
	const uint32_t zstd = 1;
	struct compression_feature feature = { 0, zstd, level, ratio, COMPRESSED_RECORD_INPUT };

	buffer_add(features_begin(features, FEATURE_COMPRESSED), &feature, sizeof(feature));
}

void features_set_sample_time(struct features *features, uint64_t first, uint64_t last)
{
	struct buffer *out = features_begin(features, FEATURE_SAMPLE_TIME);

	buffer_add_u64(out, first);
	buffer_add_u64(out, last);
}
