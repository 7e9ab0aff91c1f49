/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The binaries of a recording. */
#pragma once

#include <uthash.h>

#include "perfdata/reader.h"

struct listed_binary {
	UT_hash_handle hh;
	uint64_t mappings;
	struct build_id id; /* with the path after it, the key */
	char path[];
};

/* A zeroed one is empty. They stand in the order of their first mappings. */
struct inventory {
	struct listed_binary *binaries;
	struct listed_binary *table; /* the header's, by path */
	size_t table_read;	     /* its bytes that have been taken in */
};

void inventory_free(struct inventory *inventory);

/* Takes in the ids that the header's table has so far. */
MUST_CHECK struct error *inventory_read_table(struct inventory *inventory,
					      const struct reader *reader);

/* The id that readers give a mapping: its own, or else the table's for its path. */
const struct build_id *inventory_id_of(const struct inventory *inventory,
				       const struct mapping *mapping);

/* Counts every mapping of the recording. */
MUST_CHECK struct error *inventory_read(struct inventory *inventory, struct reader *reader);
