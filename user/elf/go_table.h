/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The table of functions and lines that Go's runtime needs, and that stripping therefore leaves. */
#pragma once

#include "elf/sections.h"
#include "model/symbol_table.h"

struct go_table {
	const uint8_t *header; /* NULL: there is none */
	uint64_t size;
	uint64_t text, units, files, values, functions; /* the last four are offsets */
};

/* Reads the format of Go 1.18 and later. A symbol's rank is the offset of its description. */
bool go_table_open(const struct elf_view *view, struct go_table *go, struct symbol_table *table);

void go_table_find_line(const struct go_table *go, const struct symbol *symbol, uint64_t address,
			struct source_frame *frame);
