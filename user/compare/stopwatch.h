/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What every flow runs in place of the command: a parent that times it. It leaves the command
 * unreaped, so that the command's CPU time and memory never count as the recorder's.
 */
#pragma once

#include "base/error.h"

struct lap {
	uint64_t started, ended;
	uint64_t own_cpu;
	int status;
};

/* Runs the command, and writes a struct lap to `path`. */
[[nodiscard]] struct error *stopwatch_run(const char *path, char *const *command);
