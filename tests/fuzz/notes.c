// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The note parser that BPF runs, driven as bpf/file_id.h drives it. */
#include "notes.h"
#include "fuzz.h"
#include "model/id.h"

static bool read_wanted(struct elf_scan *scan, const uint8_t *data, size_t size)
{
	assert(scan->want_size <= sizeof(scan->bytes));
	if (scan->want_offset >= size)
		return false;
	memset(scan->bytes, 0, scan->want_size);
	memcpy(scan->bytes, data + scan->want_offset,
	       MIN(scan->want_size, size - scan->want_offset));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_scan scan = {};
	struct build_id id = id_from_notes(data, size);

	assert(!id.size || memmem(data, size, id.bytes, id.size));
	scan_begin(&scan);
	for (int step = 0;
	     step < ELF_MAX_STEPS && read_wanted(&scan, data, size) && scan_step(&scan);)
		step++;
	if (scan.stage != SCAN_DONE || !scan.layout.note)
		return 0;
	scan_want_id(&scan);
	if (read_wanted(&scan, data, size) && scan_take_id(&scan, size, &id)) {
		struct build_id plain =
			id_from_bytes(data + scan.layout.note + NOTE_HEAD_SIZE, id.size);

		assert(id.size && id_equal(&id, &plain));
		assert(!memcmp(data + scan.layout.note + 12, "GNU", 4));
	}
	return 0;
}
