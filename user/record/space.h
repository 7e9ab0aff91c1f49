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

struct space;

struct space *space_create(void);

/* A forked process shares its parent's, until one of them changes it. */
struct space *space_ref(struct space *space);
void space_unref(struct space *space);

/*
 * Adds a copy of `region` over whatever was there; `*space` may be replaced. `displaced` is told of
 * the binary of each region that it overlaps.
 */
void space_insert(struct space **space, const struct region *region,
		  void (*displaced)(void *context, struct binary *binary), void *context);

size_t space_count(const struct space *space);

/* Replaces `*space` with one that has only some of its regions. */
void space_filter(struct space **space, bool (*keeps)(void *context, const struct region *),
		  void *context);

/* The first region that overlaps a range, or NULL. */
struct region *space_find(const struct space *space, uint64_t start, uint64_t end);

void space_visit(const struct space *space, void (*visit)(void *context, const struct region *),
		 void *context);
