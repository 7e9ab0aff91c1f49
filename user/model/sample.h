/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples, and the stream in which they come with task events, live or from a file. */
#pragma once

#include <linux/perf_event.h>

#include "model/task_event.h"

struct sample {
	uint64_t time, address;
	uint32_t pid, tid;
	size_t event; /* its index in the list */
	bool in_kernel;
	const struct perf_event_header *record; /* with all its fields */
};

/*
 * Takes a stream in which task events are in the order of their times, and each sample stands
 * between the events before it and those after it. What it is given lasts only for the call.
 */
struct consumer {
	void (*take_event)(void *context, const struct task_event *event);
	void (*take_sample)(void *context, const struct sample *sample);
	void *context;
};
