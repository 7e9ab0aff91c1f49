/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ways of recording that `bidrec compare` runs, and what it measures of them. */
#pragma once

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

/* A name for JSON and --flows, and one for people. */
const char *flow_key(enum flow flow);
const char *flow_title(enum flow flow);
