/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads the functions of an ELF file into a table, whose names then point into the view. */
#pragma once

#include "elf/sections.h"
#include "model/symbol_table.h"

/* `type` is SHT_SYMTAB or SHT_DYNSYM. Returns whether there is such a table. */
bool elf_read_symbols(const struct elf_view *view, uint32_t type, struct symbol_table *table);

/* Adds NAME@plt for each stub. */
void elf_read_plt(const struct elf_view *view, struct symbol_table *table);
