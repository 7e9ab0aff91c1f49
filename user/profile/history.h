/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Applies a recording's task events to the model, with modules for binaries. */
#pragma once

#include "model/processes.h"
#include "perfdata/build_ids.h"
#include "profile/modules.h"

/* A thread is sampled for a moment after its exit, so that takes effect only this many exits later.
 */
#define LINGERING_EXITS 256

/* Set the first member; the rest starts zeroed. */
struct history {
	struct modules *modules;
	struct build_ids ids;
	struct processes processes;
	struct {
		uint32_t pid, tid;
	} exits[LINGERING_EXITS];
	size_t exit_count;
};

void history_free(struct history *history);
void history_take(struct history *history, const struct task_event *event);
