/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Stacks as runs of names, the outermost first, sorted and merged: what a flame graph draws. */
#pragma once

#include "profile/profile.h"

/* How a frame is coloured. The first are those of enum code_kind. */
enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_JIT,
	FRAME_TASK,
	FRAME_BLOCKED,
	FRAME_RUNNABLE,
};

#define BLOCKED_NAME "[blocked]"
#define RUNNABLE_NAME "[runnable]"

struct path {
	uint32_t *labels;
	size_t count;
	double value, base; /* the second is for a difference */
	double waiting;	    /* the part of the value */
};

/* A zeroed one is empty. */
struct paths {
	struct interner labels; /* a byte of enum frame_kind, and a name */
	struct interner runs;
	struct path *all; /* grown by APPEND */
	size_t count;
};

void paths_free(struct paths *paths);

/* Adds the stacks of a profile, each under the name of its thread. */
void paths_add(struct paths *paths, const struct profile *profile);

/* Adds them as one side of a difference: scaled, with no thread, and with names cut to match. */
void paths_add_side(struct paths *paths, const struct profile *profile, bool is_base, double scale);

void paths_sort(struct paths *paths);

static inline const char *paths_name(const struct paths *paths, uint32_t label)
{
	return (const char *)interned(&paths->labels, label) + 1;
}

static inline enum frame_kind paths_kind(const struct paths *paths, uint32_t label)
{
	return *(const uint8_t *)interned(&paths->labels, label);
}

/* How much of a function's name stays the same from build to build. */
size_t matching_length(const char *name);
