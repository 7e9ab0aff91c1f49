// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A line of /proc/PID/maps. */
#include <limits.h>

#include "base/text.h"
#include "fuzz.h"
#include "target/maps.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *line = strndup((const char *)data, size);
	struct mapping mapping;

	if (!proc_parse_mapping(line, &mapping))
		return 0;

	AUTO_FREE char *shown = text_escape(mapping.path);

	assert(mapping.start < mapping.end && *mapping.path && strlen(mapping.path) < PATH_MAX);
	assert(!strpbrk(shown, "\033\n\r"));
	return 0;
}
