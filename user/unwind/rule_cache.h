/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The rules that have been looked up, block of code by block. Most samples are at an instruction
 * that none was at before, but in a block that one was in.
 */
#pragma once

#include "base/hash.h"
#include "model/rule.h"

#define RULE_BLOCK 256
#define ROWS_IN_A_LINE 14
#define RULE_PLACE_BITS 20
#define ROW_END_BITS (32 - RULE_PLACE_BITS)

/* One line of the CPU's cache. A block with more rows goes on in the line of the next tag. */
struct rule_line {
	uint64_t tag;
	uint32_t rows[ROWS_IN_A_LINE]; /* the place of a rule, and below it where that ends; or 0 */
};

/* A zeroed one is empty. */
struct rule_cache {
	struct rule_line *lines;
	unsigned line_bits;
	size_t used_lines;
	uint64_t *words; /* of the rules */
	size_t word_count;
	uint64_t generation; /* grows whenever the places of rules change */
	uint32_t *places; /* of rules among those, by their hashes, so that few are there twice */
};

void rule_cache_free(struct rule_cache *cache);

/* The line that has a tag, or the empty one where it would go. */
static inline struct rule_line *rule_cache_line(const struct rule_cache *cache, uint64_t tag)
{
	size_t at = tag * GOLDEN_RATIO >> (64 - cache->line_bits);

	while (cache->lines[at].tag != tag && *cache->lines[at].rows)
		at = (at + 1) & ((1ULL << cache->line_bits) - 1);
	return &cache->lines[at];
}

static inline uint32_t row_end(uint32_t row)
{
	return row % (1U << ROW_END_BITS);
}

/* A binary's key is a hash, so with an offset added it is a tag. The rule lasts until a change. */
static inline const struct rule *rule_cache_find(const struct rule_cache *cache, uint64_t key,
						 uint64_t offset)
{
	uint32_t into = offset % RULE_BLOCK;

	for (uint64_t tag = key + offset - into; cache->lines; tag++) {
		const uint32_t *rows = rule_cache_line(cache, tag)->rows;

		for (size_t i = 0; i < ROWS_IN_A_LINE; i++) {
			if (into < row_end(rows[i]))
				return (const struct rule *)(cache->words +
							     (rows[i] >> ROW_END_BITS));
		}
		if (!rows[ROWS_IN_A_LINE - 1])
			break;
	}
	return nullptr;
}

/*
 * Adds the rule of `size` bytes of one block, unless it is not the next that the block lacks. When
 * the cache is at its limit, it starts afresh.
 */
void rule_cache_add(struct rule_cache *cache, uint64_t key, uint64_t offset, uint64_t size,
		    const struct rule *rule);
