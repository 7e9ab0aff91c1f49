/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* perf_event_open, and why it fails. */
#pragma once

#include <sys/types.h>

#include "model/event.h"

#define FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST */

struct event_place {
	pid_t tid;     /* or -1 for whatever runs on the CPU */
	int cgroup_fd; /* or -1 */
	int cpu;
	int leader_fd; /* or -1 */
};

/*
 * Opens an event. The first time, it gives up what is optional until the kernel agrees, and changes
 * `event` to match. An error's code is ESRCH if the thread has ended.
 */
[[nodiscard]] struct error *event_open(struct event *event, const struct event_place *place,
				       int *fd);

/* Whether this process may sample itself, in the kernel too, or a whole CPU. */
enum probe_scope {
	PROBE_USER,
	PROBE_KERNEL,
	PROBE_CPU,
	PROBE_HARDWARE
};
[[nodiscard]] struct error *event_probe(enum probe_scope scope, int *fd);
