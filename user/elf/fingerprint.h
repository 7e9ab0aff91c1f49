/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Hashes of all in an ELF file that names depend on. A build-id proves none of it: tools keep an id
 * while they change the file, and linkers repeat ids. Stripping a file takes hashes away and
 * changes none, so a binary agrees with its stripped copies and with its debug file.
 */
#pragma once

#include "file_key.h"
#include "model/id.h"

enum fingerprint_part {
	PART_LAYOUT,  /* where code lies in the file, and the dynamic symbols */
	PART_CODE,    /* the bytes of code and constants */
	PART_TEXT,    /* the addresses of code */
	PART_SYMBOLS, /* the functions of the symbol table */
	PART_DWARF,
	PART_LINK, /* which file has the symbols that were stripped */
	PARTS,
};

/* How much a reader can name with a file, beyond its dynamic symbols. */
enum richness {
	RICH_NONE,
	RICH_SECTIONS,	/* it has a section table, without which perf reads nothing */
	RICH_DEBUGDATA, /* some symbols, from .gnu_debugdata */
	RICH_SYMBOLS,
	RICH_PART_OF_DWARF, /* the rest is in a dwz file */
	RICH_DWARF,
};

/* It is stored as it is, and has no padding. */
struct fingerprint {
	uint64_t parts[PARTS]; /* 0: the file lacks it, or it was not read */
	uint64_t size;
	struct file_sketch sketch;
	struct build_id id;
	uint16_t richness;
	uint16_t has_symtab;
	uint32_t thorough; /* the code and DWARF were read too */
};

/* It agrees with no file's. */
#define FINGERPRINT_OF_NOTHING ((struct fingerprint){ .parts[PART_LAYOUT] = UINT64_MAX })

/* False if the file is not a whole ELF file. */
bool fingerprint_take(int fd, uint64_t size, bool thorough, struct fingerprint *print);

struct file_sketch sketch_take(int fd, uint64_t size);

/* Whether nothing that both have differs. */
bool sketches_agree(const struct file_sketch *a, const struct file_sketch *b);

/* The same. Where one is only a size and a sketch, those must agree. */
bool fingerprints_agree(const struct fingerprint *a, const struct fingerprint *b);

/* Adds the parts that `print` lacks, and returns whether there were any. */
bool fingerprint_merge(struct fingerprint *print, const struct fingerprint *other);

/* A debug file holds no code, and serves a binary wherever the code lies in that. */
struct fingerprint fingerprint_of_debug_part(const struct fingerprint *print);
