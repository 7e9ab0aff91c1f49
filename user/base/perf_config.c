// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/perf_config.h"

#include <string.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"

#define LARGEST_CONFIG MIB

/* Drops the quotes and a comment, in place. */
static char *unquote(char *text)
{
	char *to = text;
	bool quoted = false;

	for (const char *at = text; *at && (quoted || !strchr("#;", *at)); at++) {
		if (*at == '"')
			quoted = !quoted;
		else if (*at == '\\' && at[1])
			*to++ = *++at;
		else
			*to++ = *at;
	}
	*to = '\0';
	return text_trim(text);
}

static void read_config(const char *path, const char *key, char **found)
{
	struct stat status;
	bool usable = !access(path, R_OK) && !stat(path, &status) && S_ISREG(status.st_mode) &&
		      (uint64_t)status.st_size <= LARGEST_CONFIG;
	AUTO_FREE char *text = usable ? read_text(path) : nullptr;
	const char *section = "";

	for (char *rest = text; rest;) {
		char *line = text_trim(strsep(&rest, "\n"));

		line += text_starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
		if (*line == '[' && strchr(line, ']'))
			section = text_trim(strsep(&line, "]") + 1);

		const char *name = text_trim(strsep(&line, "="));
		AUTO_FREE char *whole = format("%s.%s", section, name);

		if (line && text_is(whole, key))
			free(TAKE(*found, must(strdup(unquote(line)))));
	}
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value && !text_is(value, "0") && !text_is(value, "false");
}

char *perf_config_get(const char *home, const char *key)
{
	const char *only = getenv("PERF_CONFIG");
	AUTO_FREE char *own = home && *home ? format("%s/.perfconfig", home) : nullptr;
	char *found = nullptr;

	if (only || !is_set("PERF_CONFIG_NOSYSTEM"))
		read_config(only ?: "/etc/perfconfig", key, &found);
	if (!only && own && !is_set("PERF_CONFIG_NOGLOBAL"))
		read_config(own, key, &found);
	if (found && !*found)
		free(TAKE_PTR(found));
	return found;
}
