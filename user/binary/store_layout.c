// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/store_layout.h"

#include <string.h>

char *store_directory(const char *chosen, const char *home)
{
	const char *from_environment = getenv("PERF_BUILDID_DIR");

	if (chosen)
		return must(strdup(chosen));
	if (from_environment && *from_environment)
		return must(strdup(from_environment));
	return home && *home ? format("%s/.debug", home) : must(strdup(".debug"));
}

char *store_link_name(const struct build_id *id)
{
	struct short_text hex = id_text(id);

	return format(".build-id/%.2s/%s", hex.text, hex.text + 2);
}

bool store_holds(const char *directory, const struct build_id *id)
{
	static const char *const names[] = { "elf", "kallsyms", "vdso" };
	AUTO_FREE char *link = store_link_name(id);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path = format("%s/%s/%s", directory, link, names[i]);

		if (!access(path, F_OK))
			return true;
	}
	return false;
}
