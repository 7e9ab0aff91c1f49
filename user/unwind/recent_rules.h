/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The rules of the return addresses that one thread has met last. Between two batches of samples,
 * the target pushes the rule cache out of the CPU's. This is small enough to be fetched back whole.
 */
#pragma once

#include "base/util.h"
#include "unwind/rule_cache.h"

#define RECENT_SET_BITS 12

/* A zeroed one is empty. */
struct recent_rules {
	uint64_t generation; /* of the cache */
	uint64_t sets[1 << RECENT_SET_BITS]
		     [2]; /* the rest of a hash, and below it a rule's place */
};

/* As rule_cache_find(). */
static inline const struct rule *recent_rules_find(struct recent_rules *recent,
						   const struct rule_cache *cache, uint64_t key,
						   uint64_t offset)
{
	uint64_t hash = (key + offset) * GOLDEN_RATIO, mark = hash << RULE_PLACE_BITS;
	uint64_t *set = recent->sets[hash >> (64 - RECENT_SET_BITS)];

	if (recent->generation != cache->generation)
		*recent = (struct recent_rules){ cache->generation };
	for (size_t i = 0; i < 2; i++) {
		if (set[i] && !((set[i] ^ mark) >> RULE_PLACE_BITS))
			return (const struct rule *)(cache->words + (set[i] ^ mark));
	}

	const struct rule *rule = rule_cache_find(cache, key, offset);

	if (rule)
		set[1] = TAKE(set[0], mark | ((const uint64_t *)rule - cache->words));
	return rule;
}
