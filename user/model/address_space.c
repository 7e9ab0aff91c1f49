// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/address_space.h"

#include <string.h>
#include <sys/mman.h>

#include "base/util.h"

/* An AVL tree of regions that do not overlap. A node with more than one reference never changes. */
struct region_node {
	struct region_node *children[2];
	uint32_t references, height;
	struct region region;
	char path[]; /* unless the region's binary has it */
};

/* Its height bounds the recursion, and the analyser cannot tell that a height implies a child. */
/* NOLINTBEGIN(misc-no-recursion,clang-analyzer-core.NullDereference) */

static struct region_node *new_node(const struct region *region)
{
	size_t own_path = region->binary ? 0 : strlen(region->mapping.path) + 1;
	struct region_node *node = must(malloc(sizeof(*node) + own_path));

	*node = (struct region_node){ .references = 1, .height = 1, .region = *region };
	node->region.mapping.path = own_path ? memcpy(node->path, region->mapping.path, own_path)
					     : region->binary->path;
	binary_ref(region->binary);
	binary_ref(region->origin.binary);
	return node;
}

static struct region_node *ref(struct region_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void unref(struct region_node *node)
{
	if (!node || --node->references)
		return;
	unref(node->children[0]);
	unref(node->children[1]);
	binary_unref(node->region.binary);
	binary_unref(node->region.origin.binary);
	free(node);
}

/* Trades a reference for a node that may be changed. */
static struct region_node *unshare(struct region_node *node)
{
	if (node->references == 1)
		return node;

	struct region_node *copy = new_node(&node->region);

	copy->children[0] = ref(node->children[0]);
	copy->children[1] = ref(node->children[1]);
	copy->height = node->height;
	node->references--;
	return copy;
}

static int height(const struct region_node *node)
{
	return node ? (int)node->height : 0;
}

static struct region_node *measured(struct region_node *node)
{
	node->height = 1 + MAX(height(node->children[0]), height(node->children[1]));
	return node;
}

/* The child on one side takes the place of its parent. */
static struct region_node *rotate(struct region_node *node, bool side)
{
	struct region_node *child = unshare(node->children[side]);

	node->children[side] = child->children[!side];
	child->children[!side] = measured(node);
	return measured(child);
}

static struct region_node *balanced(struct region_node *node)
{
	int lean = height(node->children[1]) - height(node->children[0]);
	bool side = lean > 0;
	struct region_node *child = node->children[side];

	if (abs(lean) < 2)
		return measured(node);
	if (height(child->children[!side]) > height(child->children[side]))
		node->children[side] = rotate(unshare(child), !side);
	return rotate(node, side);
}

static struct region_node *with(struct region_node *tree, struct region_node *node)
{
	if (!tree)
		return node;

	bool side = node->region.mapping.start > tree->region.mapping.start;

	tree = unshare(tree);
	tree->children[side] = with(tree->children[side], node);
	return balanced(tree);
}

/* Takes out the node that starts at an address, and gives it with no children. */
static struct region_node *without(struct region_node *tree, uint64_t start,
				   struct region_node **removed)
{
	tree = unshare(tree);
	if (start != tree->region.mapping.start) {
		bool side = start > tree->region.mapping.start;

		tree->children[side] = without(tree->children[side], start, removed);
		return balanced(tree);
	}

	struct region_node *left = TAKE_PTR(tree->children[0]),
			   *right = TAKE_PTR(tree->children[1]);
	struct region_node *next = right;

	*removed = measured(tree);
	if (!right)
		return left;
	while (next->children[0])
		next = next->children[0];
	right = without(right, next->region.mapping.start, &next);
	next->children[0] = left;
	next->children[1] = right;
	return balanced(next);
}

static void add(struct address_space *space, struct region_node *node)
{
	space->root = with(space->root, node);
	space->count++;
	space->has_generated_code |=
		node->region.mapping.prot & PROT_EXEC && is_generated_code(&node->region.mapping);
}

/* Adds the part of a region between two addresses, if there is any. */
static void add_part(struct address_space *space, struct region part, uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	part.mapping.offset += start - part.mapping.start;
	part.mapping.start = start;
	part.mapping.end = end;
	add(space, new_node(&part));
}

struct address_space address_space_snapshot(const struct address_space *space)
{
	return (struct address_space){ ref(space->root), space->count, space->has_generated_code };
}

void address_space_free(struct address_space *space)
{
	unref(TAKE_PTR(space->root));
	space->count = 0;
	space->has_generated_code = false;
}

void address_space_insert(struct address_space *space, const struct region *region)
{
	uint64_t start = region->mapping.start, end = region->mapping.end;

	if (start >= end)
		return;

	struct region_node *node = new_node(region), *old;

	for (const struct region *under; (under = address_space_find(space, start, end));) {
		space->root = without(space->root, under->mapping.start, &old);
		space->count--;
		add_part(space, old->region, old->region.mapping.start, start);
		add_part(space, old->region, end, old->region.mapping.end);
		unref(old);
	}
	add(space, node);
}

struct filter {
	bool (*keeps)(void *context, const struct region *);
	void *context;
	struct address_space kept;
};

static void filter_region(void *context, const struct region *region)
{
	struct filter *filter = context;

	if (filter->keeps(filter->context, region))
		add(&filter->kept, new_node(region));
}

void address_space_filter(struct address_space *space,
			  bool (*keeps)(void *context, const struct region *), void *context)
{
	struct filter filter = { keeps, context };

	address_space_visit(space, filter_region, &filter);
	address_space_free(space);
	*space = filter.kept;
}

struct region *address_space_find(const struct address_space *space, uint64_t start, uint64_t end)
{
	struct region *first = nullptr;

	for (struct region_node *node = space->root; node;) {
		bool is_before = node->region.mapping.end <= start;

		first = is_before ? first : &node->region;
		node = node->children[is_before];
	}
	return first && first->mapping.start < end && start < end ? first : nullptr;
}

static void visit_tree(const struct region_node *node,
		       void (*visit)(void *context, const struct region *), void *context)
{
	for (; node; node = node->children[1]) {
		visit_tree(node->children[0], visit, context);
		visit(context, &node->region);
	}
}

void address_space_visit(const struct address_space *space,
			 void (*visit)(void *context, const struct region *), void *context)
{
	visit_tree(space->root, visit, context);
}

/* NOLINTEND(misc-no-recursion,clang-analyzer-core.NullDereference) */
