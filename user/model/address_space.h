/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An address space as the recording has described it. Like perf, it is not told of unmapping. */
#pragma once

#include "agent/resolver.h"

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

struct address_space;

struct address_space *address_space_create(void);

/* A forked process shares its parent's, until one of them changes it. */
struct address_space *address_space_ref(struct address_space *space);
void address_space_unref(struct address_space *space);

/*
 * Adds a copy of `region` over whatever was there; `*space` may be replaced. `displaced` is told of
 * the binary of each region that it overlaps.
 */
void address_space_insert(struct address_space **space, const struct region *region,
			  void (*displaced)(void *context, struct binary *binary), void *context);

size_t address_space_count(const struct address_space *space);

/* Replaces `*space` with one that has only some of its regions. */
void address_space_filter(struct address_space **space,
			  bool (*keeps)(void *context, const struct region *), void *context);

/* The first region that overlaps a range, or NULL. */
struct region *address_space_find(const struct address_space *space, uint64_t start, uint64_t end);

void address_space_visit(const struct address_space *space,
			 void (*visit)(void *context, const struct region *), void *context);
