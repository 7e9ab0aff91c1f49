/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Loading a build of spin.c as a library, and finding its text. */
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

struct library {
	void *handle;
	void (*hot)(void);
	char *text;
	size_t text_size, text_offset;
};

static inline int find_text(struct dl_phdr_info *info, size_t size, void *context)
{
	struct library *library = context;
	size_t page = getpagesize();

	(void)size;
	for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum;
	     at++) {
		size_t start = (info->dlpi_addr + at->p_vaddr) / page * page;
		size_t end = (info->dlpi_addr + at->p_vaddr + at->p_memsz + page - 1) / page * page;

		if (at->p_type == PT_LOAD && (size_t)library->hot - start < end - start) {
			library->text = (char *)start;
			library->text_size = end - start;
			library->text_offset = at->p_offset / page * page;
		}
	}
	return 0;
}

static inline struct library load(const char *path)
{
	struct library library = { dlopen(path, RTLD_NOW) };

	CHECK(library.handle);
	library.hot = *(void (**)(void))dlsym(library.handle, "hot");
	dl_iterate_phdr(find_text, &library);
	return library;
}

/* Tells the test that it has come this far, and waits for a line or the end of its input. */
static inline void pause_for_test(void)
{
	char c;

	CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
	while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n')
		;
}
