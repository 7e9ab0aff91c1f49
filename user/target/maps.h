/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A process's mappings, as /proc has them now. */
#pragma once

#include "base/util.h"
#include "model/task_event.h"

/* Parses a line of /proc/PID/maps in place. The path points into the line. */
bool proc_parse_mapping(char *line, struct mapping *mapping);

/* Calls `visit` for each mapping, until it returns false. Returns 0 or a negative errno value. */
int proc_mappings(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
		  void *context);
