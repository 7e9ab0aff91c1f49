/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A profile's weight, added up by one thing. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

enum grouping {
	BY_FUNCTION,
	BY_LINE,
	BY_BINARY,
	BY_PROCESS,
	BY_THREAD,
	BY_CALLER,
};

/* Numbers are of texts, but for the binary. What does not apply is 0. */
struct row_key {
	uint32_t name, binary /* plus 1 */, is_inlined, file, line, pid, tid;
};

struct row {
	struct row_key key;
	/* Inlined code counts as self time both of its own function and of the one it is in. */
	struct weight self, total;
	double blocked, runnable; /* the parts of the total */
	size_t last_stack, last_leaf;
};

struct table {
	enum grouping grouping;
	struct row *rows; /* the heaviest first; grown by APPEND */
	size_t count;
	struct weight whole; /* of which the rows are shares */
	bool has_waits;
};

static inline void table_free(struct table *table)
{
	free(table->rows);
}

/* `callee` is the name of a function, or a shell pattern, for BY_CALLER. */
[[nodiscard]] struct error *table_make(struct table *table, const struct profile *profile,
				       enum grouping grouping, const char *callee);
