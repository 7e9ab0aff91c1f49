/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Copies of files, held from when they are mapped until a sample shows that they are needed, so
 * that deleting them in between loses nothing. The files themselves are let go. Any thread may use
 * it.
 */
#pragma once

#include "store/entry.h"

struct staged {
	struct symbol_files files;
	bool is_stripped;
	bool is_stored; /* the stores have all that there is */
};

#define NOTHING_STAGED ((struct staged){ NO_SYMBOL_FILES })
#define AUTO_STAGED AUTO(staged_close)
void staged_close(struct staged *staged);

struct staging;

struct staging *staging_create(void);

/* Takes over the files, and copies those of targets. When it is full, the oldest are dropped. */
void staging_put(struct staging *staging, uint64_t token, struct staged *staged);

/* Moves out what was put under a token, or nothing. */
struct staged staging_take(struct staging *staging, uint64_t token);

/* Another descriptor for the binary under a token, which now counts as the newest; or -1. */
int staging_peek(struct staging *staging, uint64_t token);
