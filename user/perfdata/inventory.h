/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The binaries of a recording. */
#pragma once

#include "perfdata/build_ids.h"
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
	struct build_ids ids;
};

void inventory_free(struct inventory *inventory);

/* Counts every mapping of the recording. */
[[nodiscard]] struct error *inventory_read(struct inventory *inventory, struct reader *reader);
