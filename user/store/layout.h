/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where things are in perf's build-id cache, which bidrec calls the symbol store. */
#pragma once

#include "base/user.h"
#include "model/id.h"

/* `chosen` if it is set, else perf's buildid.dir, else .debug in `home`. Newly allocated. */
char *store_directory(const char *chosen, const char *home);

/* The link that leads to an entry, relative to the store: .build-id/xx/rest. */
char *store_link_name(const struct build_id *id);

/* The path of a kernel's symbols, newly allocated, if the store has them. */
char *store_kallsyms(const char *directory, const struct build_id *id);

/* Whether the store has a complete entry for an id. */
bool store_holds(const char *directory, const struct build_id *id);

/* Makes and opens each folder of a path in turn. Returns a descriptor or a negative errno value. */
int store_open_folders(int parent, const char *path, int flags);

/* Creates a store's folder, and fails if `owner` cannot write there. */
[[nodiscard]] struct error *store_prepare(const char *directory, const struct user *owner);
