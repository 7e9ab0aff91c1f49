/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which functions take more or less time in one set of profiles than in another. */
#pragma once

#include "base/error.h"
#include "profile/speed.h"

enum side {
	SIDE_BASE,
	SIDE_NEW,
	SIDES,
};

/* Values are means over a side's profiles. */
struct change {
	const char *name;
	double base, new;  /* as measured */
	double growth;	   /* at the speed of the base's machine */
	double margin;	   /* beyond this it is not noise */
	bool with_callees; /* none of which accounts for it alone */
	bool fails;
};

/* Set the first three members; the rest starts zeroed. */
struct difference {
	struct profile *profiles[SIDES];
	size_t counts[SIDES];
	double limit; /* a share of the base's total, or NAN */

	const char *event; /* or NULL */
	bool is_time;
	double totals[SIDES];
	double *factors[SIDES]; /* of each profile's machine, against the base's */
	double factor;		/* of the new side's */
	bool machine_differs;
	struct interner names;
	struct change *changes; /* those that fail first, then by size; grown by APPEND */
	size_t change_count, failures;
};

void difference_free(struct difference *difference);

/* None may be empty. Fails if they cannot be compared. */
[[nodiscard]] struct error *difference_find(struct difference *difference);

/* 1 if it grew beyond the noise, -1 if it shrank so, or 0. */
int change_direction(const struct change *change);
