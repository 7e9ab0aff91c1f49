/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the inlined functions and the lines of many addresses, in one pass over their DWARF. */
#pragma once

#include "elf/sections.h"
#include "model/symbol_table.h"

struct dwarf_reader;

/* NULL if the DWARF is of no use. */
struct dwarf_reader *dwarf_reader_open(const struct elf_view *view, bool with_lines);
void dwarf_reader_close(struct dwarf_reader *reader);

void dwarf_reader_find(struct dwarf_reader *reader, struct source_place *places, size_t count,
		       bool with_lines);
