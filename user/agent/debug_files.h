/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds a binary's separate debug file and its dwz file, by the rules that gdb documents. */
#pragma once

#include "agent/protocol.h"

struct debug_search {
	char *path; /* of the debug file that was found, or that may not be read; or NULL */
	bool denied;
};

/* Adds them to `files`, whose binary has its fingerprint. The caller frees the result's path. */
struct debug_search find_debug_files(struct index *index, const struct request *request,
				     struct symbol_files *files);
