/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's own mappings. */
#pragma once

#include "base/task_event.h"

/* Where the kernel's text starts, or 0 if this process may not know. */
uint64_t kernel_text_address(void);

/* Passes on the mappings of the kernel and its modules, unless their addresses are hidden. */
void kernel_snapshot(const struct task_sink *sink);
