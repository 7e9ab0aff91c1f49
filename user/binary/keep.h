/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What goes into the stores for each kind of subject. */
#pragma once

#include "binary/locate.h"
#include "binary/store.h"

/* Either may be NULL. */
struct stores {
	struct store *by_role[STORE_ROLES];
};

/* Whether a store lacks the binary with this id and size. A size of 0 is unknown. */
bool keep_is_needed(const struct stores *stores, const struct build_id *id, uint64_t size);

/*
 * Where a file with no id should be copied, newly allocated, or NULL. Readers cannot check such a
 * file, so one whose path misleads, or that is likely to be built again, is recorded by its copy.
 */
char *keep_copy_path(const struct stores *stores, const struct request *request,
		     const struct located *located, bool path_misleads);

/* Whether a file changed so lately that it may soon change again. */
bool is_fresh(const struct stat *status);

void keep_file(const struct stores *stores, const struct request *request,
	       const struct located *located);
void keep_kernel(const struct stores *stores, const struct build_id *id);
void keep_vdso(const struct stores *stores, const struct build_id *id);

/* `folder` is the process's /tmp, and `own_pid` its pid in its own namespace. */
void keep_jit_map(const struct stores *stores, int folder, long own_pid, uint32_t pid);
