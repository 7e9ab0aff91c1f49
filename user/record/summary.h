/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a recording tells its user at the end: a few lines, and with --summary, JSON. */
#pragma once

#include "record/recording.h"

/* Takes over `error`, and returns it, or the reason that --strict fails. */
[[nodiscard]] struct error *summary_report(struct recording *recording, struct error *error,
					   int status);
