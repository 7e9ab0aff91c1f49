/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What bidrec needs to know of an ELF file. The bytes are hostile, and may change while read. */
#pragma once

#include <limits.h>

#include "model/id.h"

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
	bool perf_reads_id; /* it looks in three sections by name, and rounds the size up */
	uint64_t id_note;   /* where its note starts */
	uint64_t size;	    /* as far as its headers reach */
	bool has_sections;
	bool whole; /* the file holds all of that */
	struct elf_load loads[ELF_MAX_LOADS];
	size_t load_count;
};

/* `size` is the file's. */
void elf_inspect(int fd, uint64_t size, struct elf_info *info);

/* Whether a mapping from `offset` starts in one of the segments, or one of the executable ones. */
bool elf_has_offset(const struct elf_info *info, uint64_t offset, bool executable);

/* The other files that one names. A name is empty if there is none. */
struct elf_links {
	char id[2 * 64 + 1];	  /* in hex, and not cut as a struct build_id is */
	char debug[NAME_MAX + 1]; /* .gnu_debuglink */
	uint32_t crc;
	char dwz[PATH_MAX]; /* .gnu_debugaltlink */
	struct build_id dwz_id;
};

void elf_read_links(int fd, struct elf_links *links);

/* Whether a name is among those that the file imports or exports. */
bool elf_has_dynamic_name(int fd, const char *name);
