/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Looks an address up in the current process's maple tree. The kernel's own look-ups are of no use
 * to a task that holds the mmap lock: bpf_find_vma cannot take the lock, and the VMA iterator skips
 * just the VMAs that were changed under it.
 */
#pragma once

#include "kernel.h"

#define MAPLE_MAX_DEPTH 10
#define MAPLE_NODE_MASK 0xffULL

/* Of enum maple_type. start.bpf.c checks that the kernel agrees. */
#define MAPLE_LEAF 1
#define MAPLE_WITH_GAPS 3

/* A pointer to a node has the node's type in its low byte. */
static __always_inline bool maple_is(__u64 node, __u64 type)
{
	return (node >> 3 & 0xf) == type;
}

/* The entry of `node` whose range holds `address`. Global, so that the verifier walks it once. */
__noinline __u64 maple_child(__u64 node, __u64 address)
{
	bool has_gaps = maple_is(node, MAPLE_WITH_GAPS);
	__u64 start =
		(node & ~MAPLE_NODE_MASK) + bpf_core_field_offset(struct maple_range_64, pivot);
	__u64 count = has_gaps ? 9 : 15, slot = 0, pivots[15];

	/* Both kinds of node have the pivots first and the slots directly after them. */
	bpf_probe_read_kernel(pivots, sizeof(pivots), (void *)start);
	while (slot < count && pivots[slot] < address)
		slot++;
	return read_word(start + 8 * (count + slot));
}

/* The address of the VMA that holds `address`, or 0. */
__noinline __u64 find_vma(__u64 address)
{
	__u64 node = address_of(bpf_get_current_task_btf()->mm->mm_mt.ma_root);

	for (int depth = 0; depth < MAPLE_MAX_DEPTH && node; depth++) {
		bool is_leaf = maple_is(node, MAPLE_LEAF);

		node = maple_child(node, address);
		if (is_leaf)
			return node;
	}
	return 0;
}
