/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the user asked for. */
#pragma once

#include "base/proc.h"
#include "base/user.h"
#include "capture/source.h"
#include "events/attr.h"

struct rotation_settings {
	bool on_signal;
	uint64_t size, interval;
	size_t max_files;
	bool timestamped;
};

struct record_settings {
	char *const *argv;    /* bidrec's own */
	char *const *command; /* or NULL */
	struct user *run_as;
	struct target_settings target;
	enum source_kind source;

	struct event_list events;
	struct sampling sampling;
	bool wants_stacks; /* -g, whose kind perf's configuration may choose */
	bool no_samples, jit;
	size_t last_events;   /* the index of the first that the last -e gave */
	uint64_t exact_waits; /* --off-cpu-thresh */
	size_t ring_size;     /* 0: the default */

	bool starts_disabled;
	uint64_t *toggles; /* times after the start at which sampling goes on, off, on...; APPEND */
	size_t toggle_count;
	uint64_t duration; /* 0: no limit */
	const char *control;

	const char *output;
	int level;
	uint64_t flush_size, backlog_limit, max_size;
	struct rotation_settings rotation;
	const char *threads; /* --threads */

	bool no_ids, ids_anyway, no_store;
	const char *store, *bundle;
	uint64_t store_limit;

	const char *summary;
	bool strict;
};
