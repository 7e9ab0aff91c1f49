/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's own mappings. */
#pragma once

#include "model/task_event.h"

/*
 * Passes on the mappings of the kernel and its modules. False if their addresses are hidden.
 * The ends of their code are estimates, and none reaches past the address `other_code`.
 */
bool kernel_snapshot(const struct task_sink *sink, uint64_t other_code);

struct build_id kernel_build_id(void);
