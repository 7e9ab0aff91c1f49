/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An ELF file open in libelf, for the other files of this folder. */
#pragma once

#include <gelf.h>

#include "base/util.h"

/* The largest symbol or string table that is read. */
#define MAX_TABLE_SIZE (512 * MIB)

#define DEBUGDATA_SECTION ".gnu_debugdata"
#define DEBUGLINK_SECTION ".gnu_debuglink"
#define ALTLINK_SECTION ".gnu_debugaltlink"

struct elf_view {
	int fd;
	Elf *elf; /* NULL if the file is not ELF, or its header is malformed */
	bool has_magic;
	GElf_Ehdr header;
};

struct section {
	Elf_Scn *handle; /* NULL before the first */
	GElf_Shdr header;
	const char *name;
};

#define AUTO_VIEW AUTO(elf_view_close)
struct elf_view elf_view_open(int fd);
/* For a file that nobody changes. Only the parts that are used take memory. */
struct elf_view elf_view_map(int fd);
void elf_view_close(struct elf_view *view);

/* Steps to the next section. */
bool section_next(const struct elf_view *view, struct section *section);

#define FOR_EACH_SECTION(at, view) for (struct section at = {}; section_next(view, &at);)

/* The first section of this name that has contents. */
bool section_find(const struct elf_view *view, const char *name, struct section *section);

/* The contents of a section, which the view owns; NULL if they are unreadable or too large. */
Elf_Data *section_data(const struct elf_view *view, size_t index, uint64_t most);
