/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A growing argument list of strings that it owns, always ended by NULL. A zeroed one is empty. */
#pragma once

#include "base/util.h"

#define WORDS(...) ((char *const[]){ __VA_ARGS__, nullptr })

struct words {
	char **values;
	size_t count;
};

void words_add(struct words *words, const char *word);
void words_add_all(struct words *words, char *const *more);
void words_insert(struct words *words, size_t index, const char *word);
void words_free(struct words *words);
