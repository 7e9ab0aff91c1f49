/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Makes an ELF file that has names and lines for generated code, and no code. */
#pragma once

#include "base/buffer.h"
#include "build_id.h"
#include "model/jitdump.h"

/* A zeroed one is empty. */
struct elf_image {
	struct buffer symbols, names, files, lines;
	uint64_t size; /* of the text so far */
	uint32_t file_count;
	const char *last_file;
};

void elf_image_free(struct elf_image *image);

/* Returns where a function's code would be in the file. */
uint64_t elf_image_add(struct elf_image *image, struct jit_function function);

/* Adds the file to `out`, and returns its id, which is derived from all the rest. */
struct build_id elf_image_write(const struct elf_image *image, struct buffer *out);
