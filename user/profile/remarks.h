/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Notes what spoils a profile, with the remedy. */
#pragma once

#include "profile/modules.h"

/* What was found while reading. */
struct findings {
	uint64_t lost_samples;
	double cpu_time, duration; /* in nanoseconds; the first is 0 if it is not known */
};

void add_remarks(struct profile *profile, const struct modules *modules,
		 const struct findings *findings);
