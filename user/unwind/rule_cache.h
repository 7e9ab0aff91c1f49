/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The rules that have been looked up, in a fixed amount of memory. Equal ones are held once. */
#pragma once

#include "model/rule.h"

#define RULE_CACHE_WAYS 4
#define RULE_CACHE_BITS 16

struct rule_set {
	uint64_t tags[RULE_CACHE_WAYS]; /* the newest first */
	const struct rule *rules[RULE_CACHE_WAYS];
};

/* A zeroed one is empty. */
struct rule_cache {
	struct rule_set *sets; /* each is one line of the CPU's cache */
	struct held_rule *held;
	size_t held_bytes;
};

void rule_cache_free(struct rule_cache *cache);

/* A binary's key is a hash, so adding an offset gives another. */
static inline uint64_t rule_tag(uint64_t key, uint64_t offset)
{
	return key + offset;
}

static inline struct rule_set *rule_cache_set(const struct rule_cache *cache, uint64_t tag)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

	return &cache->sets[tag * golden_ratio >> (64 - RULE_CACHE_BITS)];
}

static inline const struct rule *rule_cache_find(const struct rule_cache *cache, uint64_t tag)
{
	const struct rule_set *set = cache->sets ? rule_cache_set(cache, tag) : NULL;

	for (size_t i = 0; set && i < RULE_CACHE_WAYS; i++) {
		if (set->tags[i] == tag)
			return set->rules[i];
	}
	return NULL;
}

/* Returns the copy. Rules last until rule_cache_bound(). */
const struct rule *rule_cache_add(struct rule_cache *cache, uint64_t tag, const struct rule *rule);

/* Empties it if it has grown too large, as only hostile CFI makes it. */
void rule_cache_bound(struct rule_cache *cache);
