/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a flow's output holds. */
#pragma once

#include "base/error.h"
#include "compare/flow.h"

/* Adds up the bytes, samples, losses and ids of a recording, or of the series named after it. */
[[nodiscard]] struct error *file_stats_read(const char *path, bool by_bidrec,
					    double values[MEASURES]);
