/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Finds the build-id note of an ELF file, one bounded step at a time. The bytes are hostile. This
 * file uses nothing of BPF: the loader runs it on the notes of the kernel and its modules.
 *
 * It takes the common layouts: little-endian, with the note in one of the first few PT_NOTE
 * segments. The loader's libelf takes the rest.
 */
#pragma once

#include <stdbool.h>

#include "build_id.h"

#define ELF_MAX_SEGMENTS 64
#define ELF_MAX_STEPS (ELF_MAX_SEGMENTS + 32)

/* What is remembered of a file. All are offsets in it. */
struct elf_layout {
	__u64 note; /* 0: not found */
	__u64 text_start, text_end, load_end;
};

struct elf_scan {
	/* The caller copies `want_size` bytes from `want_offset` to `bytes`, then calls a step. */
	__u64 want_offset;
	__u32 want_size;
	enum {
		SCAN_HEADER,
		SCAN_SEGMENT,
		SCAN_NOTE,
		SCAN_DONE,
		SCAN_NOT_ELF
	} stage;
	union {
		__u8 bytes[64];
		__u16 halves[32];
		__u32 words[16];
		__u64 longs[8];
	};
	struct elf_layout layout;
	__u64 next_segment, notes_end, sections_end;
	__u32 segments_left, note_align;
	bool is_64;
};

#define NOTE_HEAD_SIZE 16 /* three words and "GNU" */

static inline bool is_id_note(const __u32 words[4])
{
	const __u32 gnu = 0x00554e47, nt_gnu_build_id = 3;

	return words[0] == 4 && words[1] && words[2] == nt_gnu_build_id && words[3] == gnu;
}

static inline void scan_begin(struct elf_scan *scan)
{
	scan->stage = SCAN_HEADER;
	scan->want_offset = 0;
	scan->want_size = 64;
	scan->layout = (struct elf_layout){ 0 };
}

static inline void scan_next_segment(struct elf_scan *scan)
{
	scan->stage = scan->segments_left-- ? SCAN_SEGMENT : SCAN_DONE;
	scan->want_offset = scan->next_segment;
	scan->want_size = scan->is_64 ? 56 : 32;
	scan->next_segment += scan->want_size;
}

static inline void scan_next_note(struct elf_scan *scan, __u64 offset)
{
	if (offset > scan->notes_end || scan->notes_end - offset < NOTE_HEAD_SIZE) {
		scan_next_segment(scan);
		return;
	}
	scan->stage = SCAN_NOTE;
	scan->want_offset = offset;
	scan->want_size = NOTE_HEAD_SIZE;
}

static inline void scan_header(struct elf_scan *scan)
{
	const __u32 magic = 0x464c457f;
	__u8 class = scan->bytes[4], byte_order = scan->bytes[5];

	scan->is_64 = class == 2;
	scan->next_segment = scan->is_64 ? scan->longs[4] : scan->words[7];
	scan->segments_left = scan->halves[scan->is_64 ? 28 : 22];

	scan->sections_end = scan->is_64 ? scan->longs[5] + 64 * (__u64)scan->halves[30]
					 : scan->words[8] + 40 * (__u64)scan->halves[24];

	__u16 segment_size = scan->halves[scan->is_64 ? 27 : 21];

	if (scan->words[0] != magic)
		scan->stage = SCAN_NOT_ELF;
	else if ((class != 1 && class != 2) || byte_order != 1 ||
		 segment_size != (scan->is_64 ? 56 : 32) || scan->segments_left > ELF_MAX_SEGMENTS)
		scan->stage = SCAN_DONE;
	else
		scan_next_segment(scan);
}

static inline void scan_segment(struct elf_scan *scan)
{
	const __u32 pt_load = 1, pt_note = 4, pf_x = 1;
	struct elf_layout *layout = &scan->layout;
	__u32 type = scan->words[0];
	__u32 flags = scan->words[scan->is_64 ? 1 : 6];
	__u64 start = scan->is_64 ? scan->longs[1] : scan->words[1];
	__u64 end = start + (scan->is_64 ? scan->longs[4] : scan->words[4]);
	__u64 align = scan->is_64 ? scan->longs[6] : scan->words[7];

	if (type == pt_note && !layout->note) {
		scan->notes_end = end;
		scan->note_align = align == 8 ? 8 : 4;
		scan_next_note(scan, start);
		return;
	}
	if (type == pt_load && end > layout->load_end)
		layout->load_end = end;
	if (type == pt_load && flags & pf_x) {
		if (!layout->text_end)
			layout->text_start = start;
		layout->text_end = end;
	}
	scan_next_segment(scan);
}

static inline void scan_note(struct elf_scan *scan)
{
	__u64 slack = scan->note_align - 1;
	__u64 descriptor = (12 + (__u64)scan->words[0] + slack) & ~slack;
	__u64 end = descriptor + scan->words[1];

	if (is_id_note(scan->words) && end <= scan->notes_end - scan->want_offset) {
		scan->layout.note = scan->want_offset;
		scan_next_segment(scan);
	} else {
		scan_next_note(scan, scan->want_offset + ((end + slack) & ~slack));
	}
}

/* Takes in the bytes that were asked for, and returns whether it wants more. */
static inline bool scan_step(struct elf_scan *scan)
{
	if (scan->stage == SCAN_HEADER)
		scan_header(scan);
	else if (scan->stage == SCAN_SEGMENT)
		scan_segment(scan);
	else if (scan->stage == SCAN_NOTE)
		scan_note(scan);
	return scan->stage < SCAN_DONE;
}

/* Asks for the note that `layout` points to. */
static inline void scan_want_id(struct elf_scan *scan)
{
	scan->want_offset = scan->layout.note;
	scan->want_size = NOTE_HEAD_SIZE + BUILD_ID_MAX;
}

static inline bool scan_take_id(const struct elf_scan *scan, __u64 file_size, struct build_id *id)
{
	__u64 size = scan->words[1];

	if (!is_id_note(scan->words) || scan->layout.note + NOTE_HEAD_SIZE + size > file_size)
		return false;
	*id = (struct build_id){ .size = size < BUILD_ID_MAX ? size : BUILD_ID_MAX };
	/* A mask, because the verifier would walk each way through twenty branches. */
	for (__u64 i = 0; i < BUILD_ID_MAX; i++) {
		volatile __s64 left = (__s64)(i - size);

		id->bytes[i] = scan->bytes[NOTE_HEAD_SIZE + i] & left >> 63;
	}
	return true;
}
