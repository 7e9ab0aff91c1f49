/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ways of recording that `bidrec compare` runs, and what it measures of them. */
#pragma once

#include "base/error.h"
#include "base/words.h"

enum flow {
	FLOW_BARE,
	FLOW_BIDREC,
	FLOW_PERF,
	FLOW_PERF_PIPE_INJECT,
	FLOW_PERF_THEN_INJECT,
	FLOW_PERF_FASTEST,
	FLOWS,
};

/* Seconds, bytes or counts. */
enum measure {
	MEASURE_START,
	MEASURE_COMMAND,
	MEASURE_STOP,
	MEASURE_TOTAL,
	MEASURE_CPU,
	MEASURE_MEMORY,
	MEASURE_BYTES,
	MEASURE_SAMPLES,
	MEASURE_LOST,
	MEASURE_IDS,
	MEASURES,
};

struct flow_results {
	char *unavailable; /* why; or NULL */
	bool left_out;
	double *values[MEASURES]; /* one for each run */
};

struct comparison {
	char *const *command;
	const char *perf;
	struct words shared_options, bidrec_options;
	size_t runs;
	bool cold, pipe;
	char *scratch;
	struct flow_results flows[FLOWS];
};

/* A name for JSON and --flows, and one for people. */
const char *flow_key(enum flow flow);
const char *flow_title(enum flow flow);

/* Runs every flow once to warm up, then `runs` times in turn. */
MUST_CHECK struct error *comparison_run(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

void comparison_print(const struct comparison *comparison);
void comparison_print_json(const struct comparison *comparison);
