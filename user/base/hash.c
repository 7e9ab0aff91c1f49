// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
	const uint64_t both[] = { seed, XXH3_64bits(data, size) };

	return XXH3_64bits(both, sizeof(both));
}
