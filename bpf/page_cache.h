/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reads a file from the page cache. A file dynptr cannot do it: that needs a trusted file, and
 * there is none to be had while a mapping is being made.
 */
#pragma once

#include "target.h"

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
		read_word(pages + bpf_core_field_offset(struct address_space, i_pages.xa_head));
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
 * lie at a fixed distance, `state.page_base`, from this number. start.h measures that distance.
 */
static __always_inline __u64 folio_position(__u64 folio)
{
	return folio / bpf_core_type_size(struct page) << settings.page_shift;
}

/* Fails if the bytes are not cached, or are not all in one page. */
static __always_inline bool read_cached(__u64 pages, __u64 offset, void *to, __u64 size)
{
	__u64 index = offset >> settings.page_shift;

	if (!state.reads_files || (offset + size - 1) >> settings.page_shift != index)
		return false;

	__u64 found = find_folio(pages, index);
	struct folio *folio = KERNEL(struct folio, found);
	__u64 first = READ(folio, index), flags = read_word(found);
	__u64 from =
		state.page_base + folio_position(found) + offset - (first << settings.page_shift);

	if (!found || !(flags >> bpf_core_enum_value(enum pageflags, PG_uptodate) & 1) ||
	    bpf_probe_read_kernel(to, size, (void *)from))
		return false;
	/* No reference holds the folio, so the read counts only if it is still in its place. */
	return (__u64)READ(folio, mapping) == pages && READ(folio, index) == first;
}
