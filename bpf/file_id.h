/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The build-id of a mapped file. */
#pragma once

#include "notes.h"
#include "page_cache.h"

#define ANNOUNCE_INTERVAL 1000000000ULL

struct known_file {
	struct elf_layout layout;
	struct file_sketch sketch;
	__u64 announced;
};

/*
 * A file is parsed once. Its key can stay the same across a rewrite, so what is kept is the place
 * of its note, and the id itself always comes from the file.
 */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 2048);
	__uint(key_size, sizeof(struct file_key));
	__uint(value_size, sizeof(struct known_file));
} known_files SEC(".maps");

/* Global, so that the verifier walks it once. */
__noinline int read_wanted(struct elf_scan *scan, __u64 pages)
{
	if (!scan)
		return false;

	__u64 size = scan->want_size;

	return size <= sizeof(scan->bytes) &&
	       read_cached(pages, scan->want_offset, scan->bytes, size);
}

__noinline int take_scan_step(struct elf_scan *scan, __u64 pages)
{
	return scan && read_wanted(scan, pages) && scan_step(scan);
}

struct scan_loop {
	struct elf_scan *scan;
	__u64 pages;
	__u64 hash;
	bool failed;
};

static long scan_once(__u32 index, struct scan_loop *loop)
{
	return loop_while(take_scan_step(loop->scan, loop->pages));
}

__noinline __u64 mix_block(struct elf_scan *scan, __u64 hash)
{
	if (!scan)
		return 0;
	scan->want_offset += SKETCH_BLOCK;
	return sketch_mix(hash, scan->longs);
}

static long sketch_once(__u32 index, struct scan_loop *loop)
{
	if (!read_wanted(loop->scan, loop->pages)) {
		loop->failed = true;
		return 1;
	}
	loop->hash = mix_block(loop->scan, loop->hash);
	return 0;
}

/* Global, so that the verifier walks it once for the head and the tail. */
__noinline __u32 sketch_blocks(struct elf_scan *scan, __u64 pages, __u64 first, __u64 count)
{
	if (!scan)
		return 0;

	struct scan_loop loop = { scan, pages };

	scan->want_offset = first * SKETCH_BLOCK;
	scan->want_size = SKETCH_BLOCK;
	bpf_loop(count, sketch_once, &loop, 0);
	return loop.failed ? 0 : sketch_finish(loop.hash);
}

/* Parses a file that is met for the first time, and returns whether it is ELF as BPF knows it. */
__noinline int learn_file(struct elf_scan *scan, __u64 pages, struct ring_mapping *mapping)
{
	if (!scan || !mapping)
		return false;

	struct scan_loop loop = { scan, pages };

	scan_begin(scan);
	bpf_loop(ELF_MAX_STEPS, scan_once, &loop, 0);
	if (scan->stage == SCAN_NOT_ELF) {
		mapping->head.flags |= RING_NOT_ELF;
		return false;
	}
	if (scan->stage == SCAN_HEADER)
		return false;

	__u64 blocks = sketch_end(mapping->file.size, scan->sections_end);
	__u64 head = blocks < SKETCH_HEAD_BLOCKS ? blocks : SKETCH_HEAD_BLOCKS;
	__u64 tail = blocks < SKETCH_TAIL_BLOCKS ? blocks : SKETCH_TAIL_BLOCKS;

	mapping->sketch.head = sketch_blocks(scan, pages, 0, head);
	mapping->sketch.tail = sketch_blocks(scan, pages, blocks - tail, tail);
	if (scan->stage != SCAN_DONE)
		return false;

	struct known_file fresh = { scan->layout, mapping->sketch, mapping->head.time };
	/* Linux 6.1 takes no key from a global function's argument. */
	typeof(mapping->file) key = mapping->file;

	bpf_map_update_elem(&known_files, &key, &fresh, BPF_ANY);
	return true;
}

/*
 * A mapping outside the file's own segments may be of another ELF file inside it. A loader that
 * maps the whole file with the first segment's protection starts at 0.
 */
static __always_inline bool is_own_segment(const struct elf_layout *layout,
					   const struct ring_mapping *mapping)
{
	__u64 offset = mapping->page_offset << settings.page_shift;

	if (!offset || !(mapping->head.flags & RING_EXECUTE))
		return offset < layout->load_end;
	return mapping->page_offset >= layout->text_start >> settings.page_shift &&
	       offset < layout->text_end;
}

/* Gives the record its id or RING_NOT_ELF, if it can. Returns whether the loader has work to do. */
static __always_inline bool identify_file(struct elf_scan *scan, __u64 pages,
					  struct ring_elf_mapping *record)
{
	struct ring_mapping *mapping = &record->mapping;
	struct known_file *known = bpf_map_lookup_elem(&known_files, &mapping->file);
	bool announce = true;

	if (known) {
		scan->layout = known->layout;
		mapping->sketch = known->sketch;
		announce = mapping->head.time - known->announced > ANNOUNCE_INTERVAL;
		if (announce)
			known->announced = mapping->head.time;
	} else if (!learn_file(scan, pages, mapping)) {
		return true;
	}
	if (!scan->layout.note)
		return true;
	scan_want_id(scan);
	if (!read_wanted(scan, pages) || !scan_take_id(scan, mapping->file.size, &record->id)) {
		bpf_map_delete_elem(&known_files, &mapping->file);
		return true;
	}
	if (!is_own_segment(&scan->layout, mapping))
		return true;
	mapping->head.kind = RING_ELF_MAPPING;
	return announce && settings.announce_files;
}
