/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the functions that samples were in, and stores their names as one ELF file. */
#pragma once

#include "agent/fill_store.h"
#include "agent/jit_files.h"

/* `fd` has a struct jit_question. Sets the reply's id if a store has the file, and its omissions.
 */
void jit_names_answer(struct jit_files *files, const struct stores *stores, int fd,
		      struct reply *reply);
