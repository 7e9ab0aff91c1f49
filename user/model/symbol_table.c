// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/symbol_table.h"

#include <string.h>

void symbol_table_free(struct symbol_table *table)
{
	while (table->text_count)
		free(table->texts[--table->text_count]);
	free(table->texts);
	free(table->symbols);
	*table = (struct symbol_table){};
}

char *symbol_table_own(struct symbol_table *table, char *text)
{
	return *APPEND(table->texts, table->text_count) = text;
}

/* Among aliases, the choice is perf's: the fewest underscores in front, and then the longest. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->start, b->start)
		       ?: COMPARE(b->rank, a->rank)
		       ?: COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))
		       ?: COMPARE(strlen(b->name), strlen(a->name));
}

void symbol_table_sort(struct symbol_table *table)
{
	size_t kept = 0, in_order = 1;

	if (!table->symbols)
		return;
	/* The kernel's are in order already, but for aliases. */
	for (size_t run = 0; in_order <= table->count; in_order++) {
		const struct symbol *next =
			in_order < table->count ? &table->symbols[in_order] : nullptr;

		if (next && next->start < next[-1].start)
			break;
		if (next && next->start == next[-1].start)
			continue;
		if (in_order - run > 1)
			qsort(table->symbols + run, in_order - run, sizeof(*next), compare_symbols);
		run = in_order;
	}
	if (in_order < table->count)
		qsort(table->symbols, table->count, sizeof(*table->symbols), compare_symbols);
	for (size_t i = 0; i < table->count; i++) {
		if (!kept || table->symbols[kept - 1].start != table->symbols[i].start)
			table->symbols[kept++] = table->symbols[i];
	}
	table->count = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < table->symbols[low - 1].end ? &table->symbols[low - 1] : nullptr;
}
