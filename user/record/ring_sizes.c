// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/ring_sizes.h"

#include "capture/source.h"
#include "events/attr.h"
#include "output/writer.h"

#define USUAL_SIZE (512 * KIB)
#define LEAST_SIZE (16 * KIB)
/* Small enough that what is left at the end takes a millisecond to compress. */
#define WAKE_SIZE (128 * KIB)

/* A dump takes its whole size in a ring, however little of it is filled. */
#define DUMPS_IN_A_RING 256
#define ALL_RINGS_FOR_DUMPS (64 * MIB)
#define LEAST_SIZE_FOR_DUMPS (4 * MIB)
#define LEAST_DUMP (8 * KIB)
#define MILLISECONDS_IN_A_RING 8

struct ring_sizes ring_sizes_choose(const struct event_list *events, size_t chosen, int cpus)
{
	struct ring_sizes sizes = { USUAL_SIZE, SIDEBAND_RING_SIZE, LEAST_SIZE };
	size_t most = MAX(ALL_RINGS_FOR_DUMPS / cpus, LEAST_SIZE_FOR_DUMPS);

	for (const struct event *event = events->events; event < events->events + events->count;
	     event++) {
		size_t dump = event->attr.sample_stack_user;

		if (!dump)
			continue;
		sizes.has_dumps = true;
		sizes.least_for_samples = MAX(sizes.least_for_samples,
					      4 * (event->dump_may_shrink ? LEAST_DUMP : dump));
		while (sizes.samples < dump * DUMPS_IN_A_RING && 2 * sizes.samples <= most)
			sizes.samples *= 2;
	}
	if (chosen)
		sizes.samples = sizes.least_for_samples = chosen;
	return sizes;
}

static bool is_large(const struct ring_sizes *sizes)
{
	return sizes->has_dumps && sizes->samples >= DUMPS_IN_A_RING * DEFAULT_STACK_SIZE;
}

/* Large batches find the rules warm. What is left of a ring must outlast a wait for a CPU. */
size_t ring_sizes_wake(const struct ring_sizes *sizes)
{
	if (!sizes->has_dumps)
		return MIN(WAKE_SIZE, sizes->samples / 4);
	return sizes->samples / (is_large(sizes) ? 2 : 4);
}

/* Until the next wake-up, a ring then fills to three quarters at most. */
size_t ring_sizes_batch(const struct ring_sizes *sizes, size_t flush_size)
{
	if (is_large(sizes) && flush_size >= WRITER_DEFAULT_FLUSH_SIZE)
		return sizes->samples / 4;
	return MIN(flush_size / 4, sizes->samples / 8);
}

bool ring_sizes_shrink(struct ring_sizes *sizes, bool has_sideband)
{
	bool samples_can = sizes->samples / 2 >= sizes->least_for_samples;
	bool sideband_can = has_sideband && sizes->sideband > LEAST_SIZE;
	size_t enough = sizes->has_dumps ? MAX(sizes->samples / 8, MIN(sizes->samples, USUAL_SIZE))
					 : sizes->samples;

	if (sideband_can && (sizes->sideband >= enough || !samples_can))
		sizes->sideband /= 2;
	else if (samples_can)
		sizes->samples /= 2;
	return samples_can || sideband_can;
}

void ring_sizes_fit_dumps(const struct ring_sizes *sizes, struct event_list *events)
{
	uint64_t rate = 0;

	for (size_t i = 0; i < events->count; i++) {
		const struct perf_event_attr *attr = &events->events[i].attr;

		if (attr->sample_stack_user)
			rate += attr->freq ? attr->sample_freq : DEFAULT_FREQUENCY;
	}

	uint64_t room = sizes->samples / MAX(rate * MILLISECONDS_IN_A_RING / 1000, 4);

	for (size_t i = 0; i < events->count; i++) {
		if (events->events[i].dump_may_shrink)
			events->events[i].attr.sample_stack_user =
				MIN(MAX(room - room % KIB, LEAST_DUMP), DEFAULT_STACK_SIZE);
	}
}
