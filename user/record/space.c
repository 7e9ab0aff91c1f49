// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/space.h"

#include <search.h>
#include <string.h>

struct space {
	void *regions; /* a tree; none overlap */
	size_t references;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct region *copy_region(const struct region *region)
{
	size_t own_path = region->binary ? 0 : strlen(region->mapping.path) + 1;
	struct region *copy = must(malloc(sizeof(*copy) + own_path));

	*copy = *region;
	copy->mapping.path =
		own_path ? memcpy(copy + 1, region->mapping.path, own_path) : region->binary->path;
	binary_ref(copy->binary);
	binary_ref(copy->origin.binary);
	return copy;
}

static void free_region(void *pointer)
{
	struct region *region = pointer;

	binary_unref(region->binary);
	binary_unref(region->origin.binary);
	free(region);
}

struct space *space_create(void)
{
	return space_ref(NEW(struct space));
}

struct space *space_ref(struct space *space)
{
	space->references++;
	return space;
}

void space_unref(struct space *space)
{
	if (!space || --space->references)
		return;
	tdestroy(space->regions, free_region);
	free(space);
}

static void add_copy(void *context, const struct region *region)
{
	must(tsearch(copy_region(region), &((struct space *)context)->regions, compare_ranges));
}

/* Cuts a range out of a region that overlaps it. */
static void cut(struct space *space, struct region *old, const struct mapping *range)
{
	struct region after = *old;
	bool has_before = old->mapping.start < range->start;

	after.mapping.offset += range->end - old->mapping.start;
	after.mapping.start = range->end;
	if (has_before)
		old->mapping.end = range->start;
	else
		tdelete(old, &space->regions, compare_ranges);
	if (after.mapping.start < after.mapping.end)
		add_copy(space, &after);
	if (!has_before)
		free_region(old);
}

void space_insert(struct space **space, const struct region *region,
		  void (*displaced)(void *context, struct binary *binary), void *context)
{
	const struct mapping *range = &region->mapping;
	struct region *copy = copy_region(region);

	if ((*space)->references > 1) {
		struct space *own = space_create();

		space_visit(*space, add_copy, own);
		space_unref(TAKE(*space, own));
	}
	for (;;) {
		struct region **slot = must(tsearch(copy, &(*space)->regions, compare_ranges));
		struct region *old = *slot;

		if (old == copy)
			return;
		if (old->binary && old->binary != copy->binary)
			displaced(context, old->binary);
		if (old->mapping.start == range->start && old->mapping.end == range->end) {
			free_region(TAKE(*slot, copy));
			return;
		}
		cut(*space, old, range);
	}
}

struct region *space_find(const struct space *space, uint64_t start, uint64_t end)
{
	struct region *first = NULL;

	for (struct region **slot;
	     start < end &&
	     (slot = tfind(&(struct mapping){ start, end }, &space->regions, compare_ranges));) {
		first = *slot;
		end = first->mapping.start;
	}
	return first;
}

struct visitor {
	void (*visit)(void *context, const struct region *);
	void *context;
};

static void visit_node(const void *node, VISIT order, void *context)
{
	const struct visitor *visitor = context;

	if (order == postorder || order == leaf)
		visitor->visit(visitor->context, *(struct region *const *)node);
}

void space_visit(const struct space *space, void (*visit)(void *context, const struct region *),
		 void *context)
{
	twalk_r(space->regions, visit_node, &(struct visitor){ visit, context });
}
