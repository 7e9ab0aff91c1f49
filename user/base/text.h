/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Text that people type, and text that people read. */
#pragma once

#include "base/error.h"

/*
 * A newly allocated copy that is valid UTF-8 and inert on a terminal: control characters,
 * direction overrides and invalid bytes become \xNN.
 */
char *text_escape(const char *text);

/* A newly allocated copy that a shell reads as one word. */
char *text_shell_quote(const char *text);

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* Most texts differ at once, which is known sooner than the prefix's length. */
static inline bool text_starts_with(const char *text, const char *prefix)
{
	while (*prefix && *prefix == *text++)
		prefix++;
	return !*prefix;
}

bool text_ends_with(const char *text, const char *suffix);

/* Whether text is `word`, in any letter case and with any white space around it. */
bool text_is(const char *text, const char *word);

/* Whether text is exactly one of a list that ends with NULL. */
bool text_is_among(const char *text, const char *const *list);

/* How many letters must be added, dropped, changed or swapped to turn one word into the other. */
size_t text_distance(const char *a, const char *b);

/* A whole decimal or 0x number within [least, most]. White space around it is allowed. */
[[nodiscard]] struct error *parse_number(const char *text, int64_t least, int64_t most,
					 int64_t *value);

/* A size in bytes, such as 4096, 64K, 1.5 MiB or 2gb. The units are powers of 1024. */
[[nodiscard]] struct error *parse_size(const char *text, uint64_t *bytes);

/* A time with a unit, such as 500ms, 30s, 1.5 min, 2h or 1d. */
[[nodiscard]] struct error *parse_duration(const char *text, uint64_t *nanoseconds);

/* The same; with no unit it is seconds, as for sleep. */
[[nodiscard]] struct error *parse_seconds(const char *text, uint64_t *nanoseconds);

/* Returned by value, so that it can stand in an argument list: size_text(n).text. */
struct short_text {
	char text[48];
};

struct short_text size_text(uint64_t bytes);
