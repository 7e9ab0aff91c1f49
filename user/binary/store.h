/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Adds to a symbol store. Any thread may use one, and other recorders may share its folder. */
#pragma once

#include <stdatomic.h>

#include "base/id.h"
#include "base/user.h"
#include "binary/protocol.h"

struct store_entry {
	const char *folder; /* a path that the target may have chosen */
	struct build_id id;
	const char *file_name; /* elf, debug, vdso or kallsyms, if the entry is linked */
	bool linked;	       /* from .build-id, where readers look */
	bool aliased;	       /* it also gets the name that copy_alias() gives */
};

struct store;

/* `progress` is raised as bytes are copied. */
struct store *store_create(const char *directory, const struct user *owner, uint64_t limit,
			   atomic_ullong *progress);

/* The size of the file that the store has for an id, or 0. */
uint64_t store_size_of(const struct store *store, const struct build_id *id, const char *file_name);

/* Opens the binary that the store has for an id, or returns -1. */
int store_open(const struct store *store, const struct build_id *id);

/* Where an entry's file is, or will be. Newly allocated. */
char *store_path_of(const struct store *store, const struct store_entry *entry);

bool store_has_room(struct store *store, uint64_t size);

/*
 * Copies all of `fd`. The entry appears only once it is whole and `verify`, if given, accepts the
 * copy. A failure is counted.
 */
void store_add(struct store *store, const struct store_entry *entry, int fd,
	       bool (*verify)(int copy, const void *context), const void *context);

/* Counts a binary that was needed and could not be read. */
void store_miss(struct store *store, const struct build_id *id);

struct store_totals store_totals(struct store *store);
