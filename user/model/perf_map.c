// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/perf_map.h"

#include <string.h>

void perf_map_parse(char *text, void (*take)(void *context, const struct symbol *symbol),
		    void *context)
{
	uint32_t rank = 0;

	for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));) {
		char *size_at, *name;
		uint64_t start = strtoull(line, &size_at, 16), size = strtoull(size_at, &name, 16);

		if (*size_at == ' ' && *name == ' ' && name[1] && start + size > start)
			take(context, &(struct symbol){ start, start + size, name + 1, rank++ });
	}
}
