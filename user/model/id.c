// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/id.h"

#include <string.h>

#include "base/hash.h"
#include "notes.h"

struct build_id id_from_bytes(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

bool id_equal(const struct build_id *a, const struct build_id *b)
{
	return !id_compare(a, b);
}

int id_compare(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct build_id));
}

struct short_text id_text(const struct build_id *id)
{
	struct short_text out = { "" };

	for (size_t i = 0; i < id->size; i++)
		sprintf(out.text + 2 * i, "%02x", id->bytes[i]);
	return out;
}

static void copy_wanted(struct elf_scan *scan, const uint8_t *notes, size_t size)
{
	memcpy(scan->bytes, notes + scan->want_offset,
	       MIN(scan->want_size, size - scan->want_offset));
}

struct build_id id_from_notes(const void *notes, size_t size)
{
	struct elf_scan scan = { .notes_end = size, .note_align = 4 };
	struct build_id id = {};

	for (scan_next_note(&scan, 0); scan.stage == SCAN_NOTE; scan_step(&scan))
		copy_wanted(&scan, notes, size);
	/* If there was no id, this looks at the first note again, and refuses it. */
	scan_want_id(&scan);
	if (size >= NOTE_HEAD_SIZE) {
		copy_wanted(&scan, notes, size);
		scan_take_id(&scan, size, &id);
	}
	return id;
}

char *build_alias(const char *path, const char *tag)
{
	return format("%s (build %s)", path, tag);
}

char *jit_image_path(uint32_t pid, const struct build_id *id)
{
	return format("/jit/jitted-%u-%.12s.so", pid, id_text(id).text);
}

/* A hash of the file ends in these bytes once in four billion times. */
static const uint8_t derived_mark[] = { 0xb1, 0xd0, 0xec, 0x01 };

struct build_id id_derive(const void *evidence, size_t size)
{
	const uint64_t halves[] = { hash_bytes(0, evidence, size),
				    hash_bytes(0, evidence, size - 1) };
	struct build_id id = { .size = BUILD_ID_MAX };

	memcpy(id.bytes, halves, sizeof(halves));
	memcpy(id.bytes + sizeof(halves), derived_mark, sizeof(derived_mark));
	return id;
}

bool id_is_derived(const struct build_id *id)
{
	return id->size == BUILD_ID_MAX && !memcmp(id->bytes + BUILD_ID_MAX - sizeof(derived_mark),
						   derived_mark, sizeof(derived_mark));
}
