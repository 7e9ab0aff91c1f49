/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Gives offsets in a module the names that people read. */
#pragma once

#include "elf/names.h"
#include "symbols/finder.h"

/* Why some of a module's code may have no name. */
enum lack {
	LACKS_NOTHING,
	LACKS_SYMBOLS,
	LACKS_FILE,
};

/* Set the first three members; the rest starts zeroed. Threads may share it. */
struct naming {
	struct finder *finder;
	enum detail detail;
	const struct module *kernel; /* or NULL */
	pthread_mutex_t mutex;	     /* for the rest */
	struct symbol_table kallsyms;
	uint64_t kernel_shift;
	bool read_kallsyms;
};

void naming_free(struct naming *naming);

/* Calls `take` once the places have their frames, whose names are still mangled. */
enum lack naming_find(struct naming *naming, const struct module *module,
		      struct source_place *places, size_t count, void (*take)(void *context),
		      void *context);

/* A name of C++ or Rust as it is written, without its parameters. Newly allocated. */
char *demangle(const char *name);
