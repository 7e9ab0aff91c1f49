/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A file's table from path to id, as it is written and as it is read.
 *
 * Readers take a path for one binary. The table has one id for each path, a mapping with no id
 * borrows the id of its path, and `perf report` merges the functions of binaries that share a file
 * name. So the first binary written at a path owns it, and any other needs a name of its own.
 */
#pragma once

#include "base/hash.h"

#include "model/task_event.h"
#include "perfdata/container.h"

/* The binary that owns a path. */
struct path_id {
	UT_hash_handle hh;
	struct build_id id;
	bool in_kernel;
	char path[];
};

/* A zeroed one is empty. */
struct build_ids {
	struct path_id *table;
	size_t bytes_read; /* of FEATURE_BUILD_ID */
};

void build_ids_free(struct build_ids *ids);

/* Notes the binary of a mapping, and returns the owner of its path. */
const struct path_id *build_ids_claim(struct build_ids *ids, const struct task_event *event);

/* The id that readers give a mapping: its own, or else that of its path. */
const struct build_id *build_ids_find(const struct build_ids *ids, const struct mapping *mapping);

/* Takes in what FEATURE_BUILD_ID has gained since the last call. `name` is the file's. */
[[nodiscard]] struct error *build_ids_read(struct build_ids *ids, const struct features *features,
					   const char *name);

/* Adds an entry of the table to `out`; with a type, as a record. */
void build_ids_write_entry(const struct path_id *name, uint32_t type, struct buffer *out);

/* Adds the binaries that have an id to FEATURE_BUILD_ID. */
void build_ids_write_table(const struct build_ids *ids, struct features *features);

/* The name of a mapping's binary in the table. */
const char *build_ids_table_path(const char *path);
