// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/id.h"

#include <string.h>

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
	struct build_id id = { 0 };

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

char *copy_alias(const char *copy_path)
{
	AUTO_FREE char *folder = must(strndup(copy_path, basename(copy_path) - copy_path - 1));

	return build_alias(copy_path, basename(folder));
}
