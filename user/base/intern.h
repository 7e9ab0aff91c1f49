/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Numbers each different run of bytes, from 0 up. */
#pragma once

#include "base/hash.h"
#include "base/util.h"

struct interned {
	UT_hash_handle hh;
	uint32_t number, size;
	uint64_t bytes[]; /* followed by a NUL */
};

/* A zeroed one is empty. */
struct interner {
	struct interned *table;
	struct interned **all; /* grown by APPEND */
	size_t count;
};

void interner_free(struct interner *interner);

/* A new run gets the number that `count` had. */
uint32_t intern(struct interner *interner, const void *bytes, size_t size);

bool is_interned(const struct interner *interner, const void *bytes, size_t size);

static inline uint32_t intern_text(struct interner *interner, const char *text)
{
	return intern(interner, text, strlen(text));
}

/* The copy stays in place. */
static inline const void *interned(const struct interner *interner, uint32_t number)
{
	return interner->all[number]->bytes;
}
