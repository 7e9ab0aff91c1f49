// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/rule_cache.h"

#include <string.h>
#include <sys/mman.h>

#include "base/util.h"

#define FIRST_LINE_BITS 11
#define LAST_LINE_BITS 19
#define MAX_WORDS (1U << RULE_PLACE_BITS)
#define REMEMBERED_RULES 16384
#define HUGE_PAGE (2 * MIB)

void rule_cache_free(struct rule_cache *cache)
{
	free(cache->lines);
	free(cache->words);
	free(cache->places);
	*cache = (struct rule_cache){ .generation = cache->generation + 1 };
}

static void resize(struct rule_cache *cache, unsigned bits)
{
	size_t old_count = cache->lines ? 1ULL << cache->line_bits : 0;
	size_t size = sizeof(struct rule_line) << bits;
	AUTO_FREE struct rule_line *old =
		TAKE(cache->lines, must(aligned_alloc(MIN(size, HUGE_PAGE), size)));

	/* On small pages, nearly every look-up would miss the TLB. */
	if (size >= HUGE_PAGE)
		madvise(cache->lines, size, MADV_HUGEPAGE);
	memset(cache->lines, 0, size);
	cache->line_bits = bits;
	for (size_t i = 0; i < old_count; i++) {
		if (*old[i].rows)
			*rule_cache_line(cache, old[i].tag) = old[i];
	}
}

static void make_room(struct rule_cache *cache)
{
	bool is_crowded = cache->used_lines > (3ULL << cache->line_bits) / 4;

	if (!cache->lines || (is_crowded && cache->line_bits == LAST_LINE_BITS) ||
	    cache->word_count + sizeof(union rule_space) > MAX_WORDS) {
		rule_cache_free(cache);
		resize(cache, FIRST_LINE_BITS);
		cache->places = NEW_ARRAY(uint32_t, REMEMBERED_RULES);
		cache->words = must(malloc(MAX_WORDS * sizeof(*cache->words)));
	} else if (is_crowded) {
		resize(cache, cache->line_bits + 1);
	}
}

static uint32_t hold(struct rule_cache *cache, const struct rule *rule)
{
	size_t size = rule_size(rule), words = size / sizeof(*cache->words);
	uint32_t *place = &cache->places[hash_bytes(0, rule, size) % REMEMBERED_RULES];

	if (*place + words > cache->word_count || memcmp(cache->words + *place, rule, size)) {
		*place = TAKE(cache->word_count, cache->word_count + words);
		memcpy(cache->words + *place, rule, size);
	}
	return *place;
}

void rule_cache_add(struct rule_cache *cache, uint64_t key, uint64_t offset, uint64_t size,
		    const struct rule *rule)
{
	uint32_t into = offset % RULE_BLOCK, covered = 0;

	if (!size || size > RULE_BLOCK - into)
		return;
	make_room(cache);
	for (uint64_t tag = key + offset - into;; tag++) {
		struct rule_line *line = rule_cache_line(cache, tag);
		size_t count = 0;

		while (count < ROWS_IN_A_LINE && line->rows[count])
			covered = row_end(line->rows[count++]);
		if (count == ROWS_IN_A_LINE)
			continue;
		if (covered != into)
			return;
		cache->used_lines += !count;
		line->tag = tag;
		line->rows[count] = hold(cache, rule) << ROW_END_BITS | (into + size);
		return;
	}
}
