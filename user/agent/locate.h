/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the file that was really mapped, and takes it only if its contents are as they were. */
#pragma once

#include "agent/protocol.h"
#include "elf/elf.h"

struct located {
	struct open_file file; /* the mapped one; after inspection, the ELF file in it, or none */
	enum outcome outcome;  /* OUTCOME_PENDING: found, and not yet inspected */
	bool if_not_mapped_again;  /* see struct reply */
	struct file_sketch sketch; /* of the mapped file */
	uint64_t base;		   /* where the ELF file starts in it */
	struct elf_info elf;
};

#define NOT_LOCATED ((struct located){ NO_FILE, OUTCOME_GONE })
#define AUTO_LOCATED AUTO(located_close)
void located_close(struct located *located);

/* This is quick, and settles the outcome unless an ELF file must be looked for inside the file. */
void locate(const struct request *request, struct located *located);

/* That search, which may be slow. */
void locate_embedded(const struct request *request, struct located *located);
