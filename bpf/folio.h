/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds a file's folios, and their contents. */
#pragma once

#include "kernel.h"

#define XA_SLOTS 64
#define XA_MAX_DEPTH 6

/* An internal entry ends in binary 10. A large one is a node, and a small one a sibling's slot. */
static __always_inline bool xa_is_internal(__u64 entry)
{
	return (entry & 3) == 2;
}

static __always_inline __u64 xa_slot(__u64 node, __u64 slot)
{
	return read_word(node + bpf_core_field_offset(struct xa_node, slots) + slot % XA_SLOTS * 8);
}

/* The folio at `index` of the address_space `pages`, or 0. */
__noinline __u64 find_folio(__u64 pages, __u64 index)
{
	__u64 entry =
		read_word(pages + bpf_core_field_offset(struct inode, i_data.i_pages.xa_head) -
			  bpf_core_field_offset(struct inode, i_data));
	__u64 reach = 1;

	for (int depth = 0; depth < XA_MAX_DEPTH && xa_is_internal(entry); depth++) {
		__u64 node = entry - 2;
		__u8 shift = READ(KERNEL(struct xa_node, node), shift) & 63;

		if (!depth)
			reach = (__u64)XA_SLOTS << shift;
		entry = xa_slot(node, index >> shift);
		if (xa_is_internal(entry) && entry >> 2 < XA_SLOTS)
			entry = xa_slot(node, entry >> 2);
	}
	return index < reach && !(entry & 3) ? entry : 0;
}

/*
 * Both the array of struct page and the kernel's map of memory are linear, so a folio's contents
 * lie at a fixed distance, `page_base`, from this number. start.bpf.c measures that distance.
 */
static __always_inline __u64 folio_position(__u64 folio, __u32 page_size, __u32 page_shift)
{
	return folio / page_size << page_shift;
}
