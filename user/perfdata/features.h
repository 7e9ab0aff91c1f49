/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The features that describe a recording and its machine. */
#pragma once

#include "perfdata/container.h"

/* Those that are known at the start. `argv` ends with NULL. */
void features_describe(struct features *features, const struct event_list *events,
		       char *const *argv);

/* Their kind, their topology and what their PMU can do. */
void features_describe_cpus(struct features *features);

void features_set_compression(struct features *features, int level, uint32_t ratio);
void features_set_sample_time(struct features *features, uint64_t first, uint64_t last);
