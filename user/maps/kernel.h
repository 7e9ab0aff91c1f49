/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's own mappings. */
#pragma once

#include "base/task_event.h"

/* Passes on the mappings of the kernel and its modules. False if their addresses are hidden. */
bool kernel_snapshot(const struct task_sink *sink);
