/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files of a symbol store. Any thread may use one, and other recorders may share its folder. */
#pragma once

#include "elf/edit.h"
#include "store/index.h"

struct store {
	const char *directory; /* NULL: it is not in use */
	bool writable;
	uint64_t limit; /* on `state->bytes` */
	struct store_state *state;
	struct index *index;
};

struct store_path {
	const char *folder; /* a path that the target may have chosen; NULL for the store's top */
	struct build_id id; /* by which readers find that folder */
	const char *name;
};

/* Opens the file that the store has under an id and a name, if it has one. */
bool store_open(const struct store *store, const struct build_id *id, const char *name,
		struct open_file *file);

/*
 * Copies a file, which appears only once it is whole. With `edits` it is an ELF file: they are
 * applied, and the copy must agree with the fingerprint of the source. Returns 0, an enum omission
 * or an errno value.
 */
int store_add(const struct store *store, const struct store_path *path,
	      const struct open_file *source, const struct elf_edits *edits);
