// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/address_space.h"

#include <search.h>
#include <string.h>

struct address_space {
	void *regions; /* a tree; none overlap */
	size_t count, references;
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

struct address_space *address_space_create(void)
{
	return address_space_ref(NEW(struct address_space));
}

struct address_space *address_space_ref(struct address_space *space)
{
	space->references++;
	return space;
}

void address_space_unref(struct address_space *space)
{
	if (!space || --space->references)
		return;
	tdestroy(space->regions, free_region);
	free(space);
}

static void add_copy(void *context, const struct region *region)
{
	struct address_space *space = context;

	must(tsearch(copy_region(region), &space->regions, compare_ranges));
	space->count++;
}

/* Cuts a range out of a region that overlaps it. */
static void cut(struct address_space *space, struct region *old, const struct mapping *range)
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
	space->count -= !has_before;
}

void address_space_insert(struct address_space **space, const struct region *region,
			  void (*displaced)(void *context, struct binary *binary), void *context)
{
	const struct mapping *range = &region->mapping;
	struct region *copy = copy_region(region);

	if ((*space)->references > 1) {
		struct address_space *own = address_space_create();

		address_space_visit(*space, add_copy, own);
		address_space_unref(TAKE(*space, own));
	}
	for (;;) {
		struct region **slot = must(tsearch(copy, &(*space)->regions, compare_ranges));
		struct region *old = *slot;

		if (old == copy) {
			(*space)->count++;
			return;
		}
		if (old->binary && old->binary != copy->binary)
			displaced(context, old->binary);
		if (old->mapping.start == range->start && old->mapping.end == range->end) {
			free_region(TAKE(*slot, copy));
			return;
		}
		cut(*space, old, range);
	}
}

size_t address_space_count(const struct address_space *space)
{
	return space->count;
}

struct filter {
	bool (*keeps)(void *context, const struct region *);
	void *context;
	struct address_space *kept;
};

static void filter_region(void *context, const struct region *region)
{
	const struct filter *filter = context;

	if (filter->keeps(filter->context, region))
		add_copy(filter->kept, region);
}

void address_space_filter(struct address_space **space,
			  bool (*keeps)(void *context, const struct region *), void *context)
{
	struct filter filter = { keeps, context, address_space_create() };

	address_space_visit(*space, filter_region, &filter);
	address_space_unref(TAKE(*space, filter.kept));
}

struct region *address_space_find(const struct address_space *space, uint64_t start, uint64_t end)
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

void address_space_visit(const struct address_space *space,
			 void (*visit)(void *context, const struct region *), void *context)
{
	twalk_r(space->regions, visit_node, &(struct visitor){ visit, context });
}
