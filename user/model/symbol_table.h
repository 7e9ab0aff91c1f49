/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The functions of a binary, the kernel or a JIT, by address. */
#pragma once

#include "base/util.h"

struct symbol {
	uint64_t start, end;
	const char *name; /* not owned */
	uint32_t rank;	  /* of those at one address, the highest stays */
};

/* A zeroed one is empty. */
struct symbol_table {
	struct symbol *symbols; /* grown by APPEND */
	size_t count;
	char **texts; /* that it owns; grown by APPEND */
	size_t text_count;
};

void symbol_table_free(struct symbol_table *table);

static inline void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	*APPEND(table->symbols, table->count) = symbol;
}

/* Takes over text that names point into, and returns it. */
char *symbol_table_own(struct symbol_table *table, char *text);

/* Call it between adding and finding. A symbol ends where the next starts, if not before. */
void symbol_table_sort(struct symbol_table *table);

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* One function of those that an instruction is in. The texts may be NULL. */
struct source_frame {
	const char *function, *file;
	uint32_t line;
};

/* What is known of an instruction. */
struct source_place {
	uint64_t address;
	struct source_frame *frames; /* the outermost first; grown by APPEND */
	size_t count;
	const void *function; /* for whoever finds the frames */
};
