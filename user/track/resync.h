/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads processes from /proc into the tracker: on attaching, and after events were lost. */
#pragma once

#include "track/tracker.h"

/*
 * `since` is TIME_BEFORE at the start. Later it is the time from which the process's events may be
 * missing. Returns 0 or a negative errno value.
 */
int resync_process(struct tracker *tracker, uint32_t pid, uint64_t since);

/* The same for every process that has lost events. */
void resync_distrusted(struct tracker *tracker);

/* No source tells of unmapping. This looks for it in the processes that have grown most. */
void resync_forget_unmapped(struct tracker *tracker);
