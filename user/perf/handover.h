/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Runs one of perf's own commands, so that bidrec can stand in for perf. */
#pragma once

#include "base/error.h"

/* Ends with NULL. */
extern const char *const perf_commands[];

/*
 * `argv[command]` is the command's name, after perf's general options. It makes up for what would
 * keep perf from reading a recording. `*status` is perf's, or the negative of its fatal signal.
 */
[[nodiscard]] struct error *hand_to_perf(char **argv, int command, int *status);
