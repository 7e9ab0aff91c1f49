/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The cgroups of -G. */
#pragma once

#include "target/target.h"

/* One name serves every event. In a list, each event takes its own, and an empty one means all. */
[[nodiscard]] struct error *cgroups_open(struct target *target, const char *names,
					 size_t event_count);

/* Adds the processes of a cgroup and of those below it. */
void cgroup_processes(const char *path, struct pids *processes);
