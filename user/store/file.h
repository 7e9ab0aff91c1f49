/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An ELF file that is open for reading: a target's, a store's, or a copy. */
#pragma once

#include <sys/stat.h>

#include "base/user.h"
#include "elf/fingerprint.h"

struct open_file {
	int fd; /* -1: there is none */
	enum {
		FILE_OF_TARGET,
		FILE_COPY, /* which nobody else can reach */
		FILE_OF_STORE,
	} origin;
	struct owner owner; /* if its file system answers to nobody else */
	struct stat status;
	/* A hash that changes with the contents, or 0 if the file's times cannot promise that. */
	uint64_t version;
	struct fingerprint print; /* zeroed until it is taken */
};

#define NO_FILE ((struct open_file){ .fd = -1 })
#define AUTO_FILE AUTO(file_close)

/* Takes over a descriptor, which may be negative. Returns whether it is of a regular file. */
bool file_adopt(struct open_file *file, int fd);
void file_close(struct open_file *file);

/* Replaces `to` with a second descriptor for `from`. */
void file_share(struct open_file *to, const struct open_file *from);

/* Whether nothing has written to the file since it was opened. */
bool file_is_untouched(const struct open_file *file);

#define LARGEST_IN_MEMORY (8 * MIB)

/* Puts a private copy, in memory or on disk, in the place of a target's file. False if it cannot.
 */
bool file_make_copy(struct open_file *file);

/* File times come from a clock that moves in steps. This is more than one of them. */
uint64_t file_time_step(uint64_t ctime);

/* Whether a file is on the disk of this process's root, which no other can replace. */
bool file_is_on_root_disk(const struct stat *status);
