/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a recorder asks its agent about generated code, and what it is told. */
#pragma once

#include <stdint.h>

/* An address that samples had, in one mapping. */
struct jit_address {
	uint64_t address;
	uint64_t mapped;      /* the time of that mapping, which hides all names before it */
	uint64_t first, last; /* the times of those samples */
	uint32_t leaves;      /* how many of them were at it */
	uint32_t is_named;
};

/* From a time on, some addresses are a function of the generated ELF file. */
struct jit_placement {
	uint64_t time, start, end, offset;
};

/* The files of a process, or of one that it was forked from. */
struct jit_source {
	uint64_t token;
	uint64_t until; /* the time of the fork, or NEVER */
	uint64_t pid;
};

#define MAX_JIT_SOURCES 8

/* The addresses follow it in a file. The agent marks them, and appends the placements. */
struct jit_question {
	struct jit_source sources[MAX_JIT_SOURCES]; /* the process itself first */
	uint64_t source_count, address_count;
};
