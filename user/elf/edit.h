/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Changes the store's copy of an ELF file, so that perf takes the right symbols from it. New
 * contents go at the end, so all that a process mapped stays where it was.
 */
#pragma once

#include "model/id.h"

/* A zeroed one changes nothing. */
struct elf_edits {
	const struct build_id *id; /* in place of its own */
	bool hide_symtab;	   /* perf takes lines from the first file that has one */
	bool unpack_debugdata;	   /* into a symbol table; perf 6.1 does not read it */
	const char *dwz_name;	   /* beside the file, in place of the path that it names */
};

/* Returns 0 or a negative errno value. */
int elf_edit(int fd, uint64_t size, const struct elf_edits *edits);
