// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/words.h"

#include <string.h>

void words_add(struct words *words, const char *word)
{
	words->values = must(reallocarray(words->values, words->count + 2, sizeof(char *)));
	words->values[words->count++] = must(strdup(word));
	words->values[words->count] = nullptr;
}

void words_add_all(struct words *words, char *const *more)
{
	for (; more && *more; more++)
		words_add(words, *more);
}

void words_free(struct words *words)
{
	while (words->count)
		free(words->values[--words->count]);
	free(TAKE_PTR(words->values));
}

void words_insert(struct words *words, size_t index, const char *word)
{
	words_add(words, word);

	char *added = words->values[words->count - 1];

	memmove(words->values + index + 1, words->values + index,
		(words->count - 1 - index) * sizeof(char *));
	words->values[index] = added;
}
