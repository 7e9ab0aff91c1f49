// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/intern.h"

void interner_free(struct interner *interner)
{
	HASH_CLEAR(hh, interner->table);
	while (interner->count)
		free(interner->all[--interner->count]);
	free(TAKE_PTR(interner->all));
}

uint32_t intern(struct interner *interner, const void *bytes, size_t size)
{
	unsigned hash = hash_key(bytes, size);
	struct interned *entry;

	HASH_FIND_BYHASHVALUE(hh, interner->table, bytes, size, hash, entry);
	if (entry)
		return entry->number;
	entry = must(malloc(sizeof(*entry) + size + 1));
	entry->number = interner->count;
	entry->size = size;
	((char *)memcpy(entry->bytes, bytes, size))[size] = '\0';
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, interner->table, entry->bytes, size, hash, entry);
	*APPEND(interner->all, interner->count) = entry;
	return entry->number;
}

bool is_interned(const struct interner *interner, const void *bytes, size_t size)
{
	struct interned *entry;

	HASH_FIND(hh, interner->table, bytes, size, entry);
	return entry;
}
