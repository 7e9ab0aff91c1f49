// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#include "base/buffer.h"
#include "base/clock.h"

static locale_t utf8;

static void load_utf8(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
}

static bool is_inert(wchar_t c)
{
	bool reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

	return c >= 0xa0 && c <= 0x10ffff && !reorders;
}

/* The length of the character at `text` if it may be shown as it is, or else 0. */
static size_t inert_length(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	mbstate_t state = {};
	wchar_t c;

	if (isascii(*text))
		return !iscntrl(*text);
	pthread_once(&once, load_utf8);

	locale_t previous = uselocale(utf8);
	size_t length = mbrtowc(&c, text, strnlen(text, 4), &state);

	uselocale(previous);
	return length <= 4 && is_inert(c) ? length : 0;
}

char *text_escape(const char *text)
{
	struct buffer out = {};

	while (*text) {
		size_t length = inert_length(text);
		char code[5];

		if (length)
			buffer_add(&out, text, length);
		else
			buffer_add(&out, code, sprintf(code, "\\x%02x", (unsigned char)*text));
		text += MAX(length, 1);
	}
	buffer_add_zeros(&out, 1);
	return (char *)out.data;
}

char *text_shell_quote(const char *text)
{
	struct buffer out = {};
	const char *at = text;

	while (isalnum((unsigned char)*at) || (*at && strchr("_-+=.,/:@%", *at)))
		at++;
	if (*text && !*at)
		return must(strdup(text));
	buffer_add(&out, "'", 1);
	for (; *text; text++) {
		if (*text == '\'')
			buffer_add(&out, "'\\'", 3);
		buffer_add(&out, text, 1);
	}
	buffer_add(&out, "'", 2);
	return (char *)out.data;
}

static const char *skip_space(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return (char *)skip_space(text);
}

bool text_ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

bool text_is(const char *text, const char *word)
{
	text = skip_space(text);
	return !strncasecmp(text, word, strlen(word)) && !*skip_space(text + strlen(word));
}

bool text_is_among(const char *text, const char *const *list)
{
	while (*list && strcmp(text, *list))
		list++;
	return *list;
}

size_t text_distance(const char *a, const char *b)
{
	size_t steps[32][32], rows = strlen(a), columns = strlen(b);

	if (rows >= ARRAY_SIZE(steps) || columns >= ARRAY_SIZE(steps))
		return SIZE_MAX;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t *least = &steps[i][j];

			*least = i + j;
			if (!i || !j)
				continue;
			*least = MIN(MIN(steps[i - 1][j], steps[i][j - 1]) + 1,
				     steps[i - 1][j - 1] + !!strncasecmp(a + i - 1, b + j - 1, 1));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				*least = MIN(*least, steps[i - 2][j - 2] + 1);
		}
	}
	return steps[rows][columns];
}

struct error *parse_number(const char *text, int64_t least, int64_t most, int64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, strncasecmp(skip_space(text), "0x", 2) ? 10 : 16);
	if (end == text || *skip_space(end))
		return error_new("'%s' is not a whole number", text);
	if (errno || *value < least || *value > most)
		return error_new("%s is out of range; give %" PRId64 " to %" PRId64, text, least,
				 most);
	return nullptr;
}

struct unit {
	uint64_t scale;
	const char *names[6];
};

static bool parse_quantity(const char *text, const struct unit *unit, uint64_t *value)
{
	const char *digits = skip_space(text);
	char *end;
	double number = strtod(digits, &end);

	if (end == digits || end != digits + strspn(digits, "0123456789."))
		return false;
	for (; unit->scale; unit++) {
		double scaled = number * (double)unit->scale;

		for (const char *const *name = unit->names; *name; name++) {
			if (text_is(end, *name) && scaled < (double)INT64_MAX) {
				*value = (uint64_t)scaled;
				return true;
			}
		}
	}
	return false;
}

struct error *parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ 1, { "", "b" } },
		{ KIB, { "k", "kb", "kib" } },
		{ MIB, { "m", "mb", "mib" } },
		{ GIB, { "g", "gb", "gib" } },
		{ 1024 * GIB, { "t", "tb", "tib" } },
		{ 0 },
	};

	if (!parse_quantity(text, units, bytes))
		return error_new("'%s' is not a size; write it like 4096, 64K, 1.5M or 2G", text);
	return nullptr;
}

struct error *parse_duration(const char *text, uint64_t *nanoseconds)
{
	static const struct unit units[] = {
		{ MILLISECOND, { "ms", "msec" } },
		{ SECOND, { "s", "sec", "secs", "second", "seconds" } },
		{ 60 * SECOND, { "m", "min", "mins", "minute", "minutes" } },
		{ 3600 * SECOND, { "h", "hour", "hours" } },
		{ 86400 * SECOND, { "d", "day", "days" } },
		{ 0 },
	};

	if (!parse_quantity(text, units, nanoseconds))
		return error_new("'%s' is not a time; write it like 500ms, 30s, 5m or 2h", text);
	return nullptr;
}

struct error *parse_seconds(const char *text, uint64_t *nanoseconds)
{
	AUTO_FREE char *whole =
		format("%s%s", text, text[strspn(text, "0123456789. \t")] ? "" : "s");

	return parse_duration(whole, nanoseconds);
}

struct short_text size_text(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct short_text out;
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1024;
	snprintf(out.text, sizeof(out.text), "%.*f %s", unit ? 1 : 0, value, names[unit]);
	return out;
}
