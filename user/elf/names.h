/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Names the instructions of a binary, from its symbols, its DWARF or Go's own table. */
#pragma once

#include "model/symbol_table.h"

enum detail {
	DETAIL_FUNCTIONS,
	DETAIL_INLINED,
	DETAIL_LINES, /* and the inlined functions */
};

struct elf_names;

/* Either descriptor may be -1. They must stay open. */
struct elf_names *elf_names_open(int fd, int debug_fd);
void elf_names_close(struct elf_names *names);

/* Whether it has no more than the functions that it exports. */
bool elf_names_are_stripped(const struct elf_names *names);

/*
 * Each place starts with an offset in the binary's file, which becomes its address. Names are
 * mangled, and last until the files are closed.
 */
void elf_names_find(struct elf_names *names, struct source_place *places, size_t count,
		    enum detail detail);

/* Whether a file has DWARF, or has any full table of its functions. */
bool elf_has_dwarf(int fd);
bool elf_has_symbols(int fd);
