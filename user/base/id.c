// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/id.h"

#include <string.h>

struct build_id id_from_bytes(const void *bytes, size_t size)
{
	struct build_id id = { .size = MIN(size, BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

bool id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a, b, sizeof(*a));
}

struct short_text id_text(const struct build_id *id)
{
	struct short_text out = { "" };

	for (size_t i = 0; i < id->size; i++)
		sprintf(out.text + 2 * i, "%02x", id->bytes[i]);
	return out;
}
