/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The subcommands, each defined in the file of its name. */
#pragma once

#include "cli/options.h"

#define DEFAULT_RECORDING "perf.data"

extern const struct command record_command;
extern const struct command list_command;
extern const struct command decompress_command;
extern const struct command compare_command;
extern const struct command doctor_command;

/* Ends with NULL. The first is the default. */
extern const struct command *const commands[];
