/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A recording, from its start to its summary. */
#pragma once

#include "record/settings.h"

/* Opens all that a recording of a command would, and gives its source. The command never runs. */
[[nodiscard]] struct error *record_rehearse(struct record_settings *settings,
					    enum source_kind *source);

/* Records as `settings` say, and gives the exit status, or the negative of a signal to die of. */
[[nodiscard]] struct error *record(struct record_settings *settings, int *status);
