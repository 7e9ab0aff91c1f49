/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the files that have a module's names, and takes none that does not match. */
#pragma once

#include "base/thread.h"
#include "base/words.h"
#include "store/entry.h"
#include "symbols/module.h"

struct finder {
	struct words stores;   /* in the order of searching */
	bool is_same_machine;  /* as the recording's; so paths and pids mean something here */
	uint64_t recorded;     /* a time of day by which the recording had ended */
	pthread_mutex_t mutex; /* for the rest */
	struct index *index;
	struct store_state no_store;
	struct debuginfod *debuginfod;
};

void finder_free(struct finder *finder);

/* The binary, and unless `wants_debug` is false, the best debug file. Either may be missing. */
struct symbol_files finder_open(struct finder *finder, const struct module *module,
				bool wants_debug);

/* The text of a file of a store's entry, or with no id of its top; newly allocated, or NULL. */
char *finder_read(const struct finder *finder, const struct build_id *id, const char *name);
