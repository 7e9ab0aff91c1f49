/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What is remembered about files between recordings, so that a warm store reads none of them: the
 * fingerprint of each version of a file, and that of the first binary to use each id. It is a table
 * of fixed size in the store, which recorders share. Losing it costs only time and some checks.
 */
#pragma once

#include "store/file.h"
#include "store/state.h"

struct index;

/* With no directory, or one that cannot be written, it lasts as long as this process. */
struct index *index_create(const char *directory, bool writable, struct store_state *state);

void index_destroy(struct index *index);

/* Sets `file->print`, by reading the file if need be. False if it is not a whole ELF file. */
bool index_fingerprint(struct index *index, struct open_file *file, bool thorough);

/* Notes `file->print` as that of its version. */
void index_remember(struct index *index, const struct open_file *file);

/* What is known of the binary that this id stands for. */
bool index_claimant(struct index *index, const struct build_id *id, struct fingerprint *print);

/* Makes the id stand for this binary, even before it is stored. False if another has it. */
bool index_claim(struct index *index, const struct build_id *id, const struct fingerprint *print);

/* Different binaries have been recorded under this id, so none may be stored under it. */
void index_contest(struct index *index, const struct build_id *id);
