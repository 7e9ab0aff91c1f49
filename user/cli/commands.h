/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The subcommands, each defined in the file of its name. */
#pragma once

#include "cli/options.h"

#define DEFAULT_RECORDING "perf.data"

extern const struct command record_command;
extern const struct command report_command, diff_command, list_command;
extern const struct command decompress_command;
extern const struct command compare_command;
extern const struct command doctor_command;

/* Runs the command that the arguments name. `*status` may become the negative of a signal. */
[[nodiscard]] struct error *commands_run(int argc, char **argv, int *status);
