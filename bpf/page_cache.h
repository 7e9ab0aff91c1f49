/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reads a file from the page cache. A file dynptr cannot do it: that needs a trusted file, and
 * there is none to be had while a mapping is being made.
 */
#pragma once

#include "folio.h"
#include "target.h"

/* Fails if the bytes are not cached, or are not all in one page. */
static __always_inline bool read_cached(__u64 pages, __u64 offset, void *to, __u64 size)
{
	__u64 index = offset >> settings.page_shift;

	if (!state.kernel.reads_files || (offset + size - 1) >> settings.page_shift != index)
		return false;

	__u64 found = find_folio(pages, index);
	__u64 first = read_word(found + state.kernel.index_at), flags = read_word(found);
	__u64 from = state.kernel.page_base +
		     folio_position(found, state.kernel.page_size, settings.page_shift) + offset -
		     (first << settings.page_shift);

	if (!found || !(flags >> state.kernel.uptodate_bit & 1) ||
	    bpf_probe_read_kernel(to, size, (void *)from))
		return false;
	/* No reference holds the folio, so the read counts only if it is still in its place. */
	return read_word(found + state.kernel.mapping_at) == pages &&
	       read_word(found + state.kernel.index_at) == first;
}
