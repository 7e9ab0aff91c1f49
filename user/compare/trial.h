/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One run of one flow. */
#pragma once

#include "compare/comparison.h"

/* `folder` is empty, and takes the run's files. */
MUST_CHECK struct error *trial_run(const struct comparison *comparison, enum flow flow,
				   const char *folder, const char *cache, double values[MEASURES]);
