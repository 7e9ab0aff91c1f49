// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/task_event.h"

#include "base/text.h"
#include "base/util.h"

bool is_generated_code(const struct mapping *mapping)
{
	static const char *const kinds[] = { ANONYMOUS_NAME,   "/memfd:", "/dev/zero",
					     "/anon_hugepage", "/SYSV",	  "[anon",
					     "[heap]",	       "[stack" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds) && !mapping->id.size; i++) {
		if (text_starts_with(mapping->path, kinds[i]))
			return true;
	}
	return false;
}
