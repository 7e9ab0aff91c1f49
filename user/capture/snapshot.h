/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is there already: a process's threads and mappings, from /proc. */
#pragma once

#include "base/error.h"
#include "base/proc.h"
#include "model/task_event.h"

/*
 * Passes on a TASK_RENAME for each thread, then every mapping, executable or not, in the order of
 * their addresses. Returns 0 or a negative errno value.
 */
int snapshot_process(pid_t pid, uint64_t time, const struct task_sink *sink);
