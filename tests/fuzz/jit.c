// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A perf map or a jitdump, and the ELF file that is made of its functions. */
#include <string.h>

#include "elf/generate.h"
#include "fuzz.h"
#include "model/perf_map.h"

static void take_function(void *image, const struct jit_function *function)
{
	elf_image_add(image, *function);
}

static void take_symbol(void *image, const struct symbol *symbol)
{
	take_function(image, &(struct jit_function){ *symbol });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = must(strndup((const char *)data, size));
	AUTO(elf_image_free) struct elf_image image = {};
	AUTO_BUFFER struct buffer file = {};

	perf_map_parse(text, take_symbol, &image);
	jitdump_parse(data, size, take_function, &image);
	elf_image_write(&image, &file);
	return 0;
}
