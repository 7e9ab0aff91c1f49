/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What bidrec needs to know of an ELF file. The bytes are hostile, and may change while read. */
#pragma once

#include "base/id.h"

#define ELF_MAX_LOADS 64

struct elf_load {
	uint64_t offset, address, size;
	bool executable;
};

struct elf_info {
	enum {
		ELF_NONE,
		ELF_MALFORMED,
		ELF_VALID
	} kind;
	struct build_id id;
	uint64_t size; /* as far as its headers reach */
	bool whole;    /* the file holds all of that */
	struct elf_load loads[ELF_MAX_LOADS];
	size_t load_count;
};

void elf_inspect(int fd, struct elf_info *info);

/* Whether a mapping from `offset` starts in one of the segments, or one of the executable ones. */
bool elf_has_offset(const struct elf_info *info, uint64_t offset, bool executable);

/*
 * Looks, from `offset` back over at most `reach` bytes, for an ELF file stored inside `fd` that has
 * a segment at `offset`. Returns a memfd with a copy of it, or -1.
 */
int elf_extract(int fd, uint64_t offset, uint64_t reach, bool executable, uint64_t *base);
