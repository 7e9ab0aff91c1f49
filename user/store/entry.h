/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that a store has for one binary, and how better ones replace them. */
#pragma once

#include "store/store.h"

/* A binary, its separate debug file, and the dwz file with the rest of its DWARF. */
struct symbol_files {
	struct open_file binary, debug, dwz;
};

#define NO_SYMBOL_FILES ((struct symbol_files){ NO_FILE, NO_FILE, NO_FILE })
#define AUTO_SYMBOL_FILES AUTO(symbol_files_close)
void symbol_files_close(struct symbol_files *files);

/* All that they say about names. The fingerprints must have been taken. */
struct fingerprint symbol_files_print(const struct symbol_files *files);

/* The most that they can give, once they are in a store. */
enum richness symbol_files_richness(const struct symbol_files *files);

/* Takes those of `others` that are at least as good. The two must agree. */
void symbol_files_improve(struct symbol_files *files, const struct symbol_files *others);

/* Opens what a reader would use for this id. Returns whether there is a binary. */
bool entry_open(const struct store *store, const struct build_id *id, struct symbol_files *entry);

/* Whether an entry is the store's own, and gives readers as much as `best` would. */
bool entry_is_current(const struct symbol_files *entry, const struct symbol_files *best);

/* Each is 0, an enum omission or an errno value. */
struct entry_omissions {
	int binary, debug;
};

/* Brings an entry up to `best`. `path` gives the folder and the id. */
struct entry_omissions entry_update(const struct store *store, struct store_path path,
				    const struct symbol_files *entry,
				    const struct symbol_files *best);
