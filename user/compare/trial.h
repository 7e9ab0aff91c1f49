/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One run of one flow. */
#pragma once

#include "base/error.h"
#include "base/words.h"
#include "compare/flow.h"

struct trial_settings {
	char *const *command;
	const char *perf;
	struct words shared_options, bidrec_options, perf_options;
	bool pipe;
};

/* `folder` is empty, and takes the run's files. */
[[nodiscard]] struct error *trial_run(const struct trial_settings *settings, enum flow flow,
				      const char *folder, const char *cache,
				      double values[MEASURES]);
