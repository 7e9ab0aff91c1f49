/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The paths and ids of one file's binaries, and the build-id table made from them.
 *
 * Readers take a path for one binary. The table has one id for each path, a mapping with no id
 * borrows the id of its path, and `perf report` merges the functions of binaries that share a file
 * name. So the first binary seen at a path owns it, and any other needs a name of its own.
 */
#pragma once

#include <uthash.h>

#include "model/task_event.h"
#include "perfdata/container.h"

/* The binary that owns a path. */
struct name {
	UT_hash_handle hh;
	struct build_id id;
	bool in_kernel;
	char path[];
};

struct names {
	struct name *table;
};

void names_free(struct names *names);

/* Notes the binary of a mapping, and returns the owner of its path. */
const struct name *names_claim(struct names *names, const struct task_event *event);

/* Adds an entry of the table to `out`; with a type, as a record. */
void names_write_entry(const struct name *name, uint32_t type, struct buffer *out);

/* Adds the binaries that have an id to FEATURE_BUILD_ID. */
void names_write_table(const struct names *names, struct features *features);

/* The name of a mapping's binary in the table. */
const char *names_table_path(const char *path);
