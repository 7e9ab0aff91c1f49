// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/rule_cache.h"

#include <string.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "base/util.h"

#define SETS_SIZE (sizeof(struct rule_set) << RULE_CACHE_BITS)
#define MAX_HELD_BYTES (16 * MIB)

struct held_rule {
	UT_hash_handle hh;
	uint64_t rule[];
};

void rule_cache_free(struct rule_cache *cache)
{
	struct held_rule *held = cache->held;

	HASH_CLEAR(hh, cache->held);
	while (held)
		free(TAKE(held, held->hh.next));
	if (cache->sets)
		munmap(cache->sets, SETS_SIZE);
	*cache = (struct rule_cache){ 0 };
}

static const struct rule *hold(struct rule_cache *cache, const struct rule *rule)
{
	size_t size = rule_size(rule);
	struct held_rule *held;

	HASH_FIND(hh, cache->held, rule, size, held);
	if (!held) {
		held = must(malloc(sizeof(*held) + size));
		memcpy(held->rule, rule, size);
		HASH_ADD_KEYPTR(hh, cache->held, held->rule, size, held);
		cache->held_bytes += sizeof(*held) + size;
	}
	return (const struct rule *)held->rule;
}

const struct rule *rule_cache_add(struct rule_cache *cache, uint64_t tag, const struct rule *rule)
{
	const struct rule *known = rule_cache_find(cache, tag);

	if (known)
		return known;
	if (!cache->sets) {
		void *sets = mmap(NULL, SETS_SIZE, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		cache->sets = must(sets == MAP_FAILED ? NULL : sets);
	}

	struct rule_set *set = rule_cache_set(cache, tag);

	for (size_t i = RULE_CACHE_WAYS - 1; i; i--) {
		set->tags[i] = set->tags[i - 1];
		set->rules[i] = set->rules[i - 1];
	}
	set->tags[0] = tag;
	return set->rules[0] = hold(cache, rule);
}

void rule_cache_bound(struct rule_cache *cache)
{
	if (cache->held_bytes > MAX_HELD_BYTES)
		rule_cache_free(cache);
}
