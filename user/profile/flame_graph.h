/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * One SVG file, with its own script for zooming and searching. Callers are above their callees, or
 * one deep stack would push all the rest off the first screen.
 */
#pragma once

#include "profile/paths.h"

struct flame_graph {
	const char *title;
	bool is_time;
	bool is_difference; /* frames are red where they grew, and blue where they shrank */
};

/* The paths must be sorted. */
void flame_graph_write(FILE *out, const struct flame_graph *graph, const struct paths *paths);
