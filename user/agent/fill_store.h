/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What goes into the stores for each kind of subject. */
#pragma once

#include "agent/locate.h"
#include "agent/staging.h"

struct stores {
	struct store by_role[STORE_ROLES];
	struct index *index;
};

#define FOR_EACH_STORE(role, stores)                                                               \
	for (int role = 0; role < STORE_ROLES; role++)                                             \
		if ((stores)->by_role[role].writable)

/* What a keep left out. The caller frees the path. */
struct keep_result {
	struct entry_omissions omitted[STORE_ROLES];
	char *debug_path;
	bool is_stripped;
};

/* Finds what the stores lack for a binary that is recorded under `id`, to be held until needed. */
struct staged keep_prepare(const struct stores *stores, const struct request *request,
			   const struct build_id *id, const struct open_file *binary);

/* Stores a binary under `id`, with the best symbols that can be had. `files` is what is at hand. */
struct keep_result keep_file(const struct stores *stores, const struct request *request,
			     const struct build_id *id, struct symbol_files *files);

/* The kernel's symbols, or the vdso. */
struct keep_result keep_system(const struct stores *stores, const struct request *request);
