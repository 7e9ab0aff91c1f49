/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tells a machine that is slower all over from functions that are slower. */
#pragma once

#include "profile/profile.h"

/* How many times as long the same work took. */
struct speed {
	double factor;
	double variance; /* relative to the factor */
};

/*
 * Each array has the self time of every function. Functions vote, and none counts for more than a
 * tenth; so the factor is what most of them have in common. Where they disagree, it is nearest
 * to 1.
 */
struct speed estimate_speed(const struct weight *reference, const struct weight *run, size_t count);
