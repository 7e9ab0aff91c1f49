/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the file that was really mapped, and reads it only if it is still as it was then. */
#pragma once

#include <sys/stat.h>

#include "binary/elf.h"
#include "binary/protocol.h"

struct located {
	enum outcome outcome;
	int fd; /* of an ELF file: the mapped one, or a copy of one inside it; or -1 */
	bool is_copy;
	uint64_t base;	    /* where it starts in the mapped file */
	struct stat status; /* of the mapped file */
	struct elf_info elf;
};

#define AUTO_LOCATED AUTO(located_close)
void located_close(struct located *located);

void locate(const struct request *request, struct located *located);

/* Whether nothing has written to the file since it was found. */
bool located_is_untouched(const struct located *located);

/* Opens a path for reading only if it is a regular file, so that no FIFO or device is touched. */
int open_regular(int directory, const char *path, int flags, struct stat *status);
