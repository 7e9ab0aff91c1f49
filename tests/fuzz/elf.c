// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* All that the agent does with the bytes of a target's binary. */
#include <sys/mman.h>

#include "base/io.h"
#include "elf/edit.h"
#include "elf/elf.h"
#include "elf/fingerprint.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("input", 0);
	const struct build_id id = id_derive("fuzz", 4);
	struct fingerprint print;
	struct elf_links links;

	assert(!write_all(fd, data, size));
	elf_read_links(fd, &links);
	if (!fingerprint_take(fd, size, true, &print))
		return 0;
	assert(fingerprints_agree(&print, &print));
	elf_edit(fd, size,
		 &(struct elf_edits){ &id, size % 2, .unpack_debugdata = true, .dwz_name = "dwz" });
	fingerprint_take(fd, lseek(fd, 0, SEEK_END), true, &print);
	return 0;
}
