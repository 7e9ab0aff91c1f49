/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The binary file in which a JIT logs each function as it makes or moves it. */
#pragma once

#include "model/symbol_table.h"

struct jit_function {
	struct symbol symbol;
	uint64_t time; /* from which it is there; 0 if that is not known */

	/* Its entries of lines, which count from `lines_start`; see jit_next_line(). */
	const uint8_t *lines, *lines_end;
	uint64_t lines_start;
};

/* Passes them on in the order of the file, up to any damage. They point into the bytes. */
void jitdump_parse(const uint8_t *bytes, size_t size,
		   void (*take)(void *context, const struct jit_function *function), void *context);

struct jit_line {
	uint64_t offset; /* in the function */
	uint32_t line;
	const char *file;
};

/* Takes the first entry off a function. `line` holds the one before it, or starts zeroed. */
bool jit_next_line(struct jit_function *function, struct jit_line *line);
