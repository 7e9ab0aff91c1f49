/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * An address space as the recording has described it. Like perf, it is not told of unmapping.
 *
 * A snapshot costs one reference, and a change after it copies only the regions on one path of a
 * tree. Any thread may search a snapshot while the original changes; all else is for one thread.
 */
#pragma once

#include "model/binary.h"

/* A binary whose text may have been moved into some memory, and a mapping that places it. */
struct origin {
	struct binary *binary;
	struct range loaded;
};

struct region {
	struct mapping mapping;
	uint64_t time;
	struct binary *binary; /* or NULL */
	struct origin origin;  /* until a comparison rules it out */
};

/* A zeroed one is empty. Two that have the same root are the same. */
struct address_space {
	struct region_node *root;
	size_t count;
	bool has_generated_code; /* or has had */
};

struct address_space address_space_snapshot(const struct address_space *space);
void address_space_free(struct address_space *space);

/* Adds a copy of `region` over whatever was there. */
void address_space_insert(struct address_space *space, const struct region *region);

/* Drops the regions that do not pass a test. */
void address_space_filter(struct address_space *space,
			  bool (*keeps)(void *context, const struct region *), void *context);

/* The first region that overlaps a range, or NULL. It lasts until the space changes. */
struct region *address_space_find(const struct address_space *space, uint64_t start, uint64_t end);

/* In the order of their addresses. */
void address_space_visit(const struct address_space *space,
			 void (*visit)(void *context, const struct region *), void *context);
