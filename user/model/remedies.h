/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the recorder and the reader both say of a profile that is of little use. */
#pragma once

#include "base/clock.h"

/* The share of the samples from which code with no names is worth a word. */
#define NOTABLE_SHARE 0.05

#define REMEDY_FOR_STRIPPED "install its debug package, or set DEBUGINFOD_URLS"
#define REMEDY_FOR_JIT "record with --jit"
#define REMEDY_FOR_WAITING "record with --off-cpu to see where"

static inline bool mostly_waited(double cpu_time, double duration)
{
	return duration >= 0.3 * SECOND && cpu_time < duration / 4;
}
