/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Without BPF: pairs each thread's switch off a CPU, and the sample of that, with its return. */
#pragma once

#include "base/proc.h"
#include "model/address_space.h"
#include "perfdata/codec.h"

/* Takes a wait that has ended. `space` is NULL for its process's as it is now. */
struct wait_sink {
	void (*take)(void *context, const struct sample *sample, const struct sample_body *body,
		     const struct address_space *space);
	void *context;
};

/* A zeroed one is empty. */
struct switches {
	struct switch_event *events; /* not yet in order; grown by APPEND */
	size_t event_count;
	struct waiter *waiters;
};

void switches_free(struct switches *switches);

void switches_add_sample(struct switches *switches, const struct sample *sample,
			 const struct sample_body *body, const struct address_space *space);
void switches_add_record(struct switches *switches, const struct codec *codec,
			 const struct perf_event_header *record);

/* The threads of a process that are not running have waited since now. */
void switches_add_sleepers(struct switches *switches, pid_t pid);

/* Passes on the waits that ended before `until`, and cuts off those that began before `cut`. */
void switches_advance(struct switches *switches, uint64_t until, uint64_t cut,
		      const struct wait_sink *sink);
