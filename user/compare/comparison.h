/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Runs the flows in turn, and gathers their measures. */
#pragma once

#include "compare/trial.h"

struct flow_results {
	char *unavailable; /* why; or NULL */
	bool left_out;
	double *values[MEASURES]; /* one for each run */
};

struct comparison {
	struct trial_settings trials;
	size_t runs;
	bool cold;
	char *scratch;
	struct flow_results flows[FLOWS];
};

/* Runs every flow once to warm up, then `runs` times in turn. */
[[nodiscard]] struct error *comparison_run(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

void comparison_print(const struct comparison *comparison);
void comparison_print_json(const struct comparison *comparison);
