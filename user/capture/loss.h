/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "base/proc.h"

/* Events that a source could not deliver. */
struct loss {
	uint64_t count;
	uint64_t skips;	       /* times that the kernel skipped a hook, for whichever process */
	uint64_t since;	       /* no later than the first of them */
	struct pids processes; /* whose they were, sorted; none if they may be anyone's */
};
