/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that samples needed and a store did not get. */
#pragma once

#include "base/hash.h"

#include "store/state.h"

#define MAX_NAMED_OMISSIONS 1000

struct omitted_file {
	UT_hash_handle hh;
	uint64_t key;
	int reason;	/* an enum omission, or the errno value of a failed write */
	bool is_binary; /* not a debug file or a JIT's map */
	char path[];
};

/* A zeroed one is empty. */
struct omissions {
	struct omitted_file *files; /* the first MAX_NAMED_OMISSIONS */
	uint64_t over_limit, unreadable, unwritten;
	uint64_t binaries;
};

void omissions_free(struct omissions *omissions);

/* Notes the latest attempt on the file that `key` stands for. A reason of 0 means it was stored. */
void omissions_note(struct omissions *omissions, uint64_t key, const char *path, bool is_binary,
		    int reason);

/* A word for JSON, and words for people. */
const char *omission_key(int reason);
const char *omission_text(int reason);
