/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Confines a process that parses what it cannot trust. */
#pragma once

#include <stdint.h>

/*
 * From now on this process is nobody, if it was root, and has no capabilities. It can compute, use
 * the descriptors that it has or is sent, and allocate this much more memory. SIGPROF ends it.
 */
void sandbox_enter(uint64_t memory);
