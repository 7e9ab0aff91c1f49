/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The features that describe a recording and its machine. */
#pragma once

#include "perfdata/container.h"

/* Those that are known at the start. `argv` ends with NULL. */
void features_describe(struct features *features, const struct event_list *events,
		       char *const *argv);

/* Their kind, their topology and what their PMU can do; unless it has them already. */
void features_describe_cpus(struct features *features);

/*
 * What bidrec has to tell itself follows its version, in the room of that string: perf refuses a
 * feature of any other number in a pipe. A note replaces any earlier one with its key.
 */
void features_add_note(struct features *features, const char *key, const char *value);
const char *features_find_note(const struct features *features, const char *key);

#define NOTE_BUNDLE "bundle"	  /* its path, from the folder of the recording */
#define NOTE_UNWOUND "unwound"	  /* a 1 for each event whose callers point into their calls */
#define NOTE_LATE_MAPPINGS "late" /* those of generated code may come long after their time */
#define NOTE_DURATION "duration"  /* in nanoseconds */

/* The string of a feature that has one, or "". */
const char *features_text(const struct features *features, int id);

/* Gives the events that were read their names. */
void features_name_events(const struct features *features, struct event_list *events);

void features_set_compression(struct features *features, int level, uint32_t ratio);
void features_set_sample_time(struct features *features, uint64_t first, uint64_t last);
