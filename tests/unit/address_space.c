// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The address space, against an array with an entry for each page. */
#include "model/address_space.h"
#include "unit.h"

#define PAGES 64

static void ignore(void *context, struct binary *binary)
{
	(void)context, (void)binary;
}

static void check(const struct address_space *space, const uint64_t *offsets)
{
	for (uint64_t page = 0; page < PAGES; page++) {
		const struct region *region = address_space_find(space, page, page + 1);

		assert_int_equal(region ? region->mapping.offset + page - region->mapping.start : 0,
				 offsets[page]);
	}
}

TEST(later_mappings_cover_earlier_ones_and_forks_keep_theirs)
{
	struct address_space *space = address_space_create();
	uint64_t offsets[PAGES] = { 0 }, before[PAGES];

	srandom(1);
	for (uint64_t step = 1; step < 3000; step++) {
		uint64_t start = random() % PAGES, length = 1 + random() % 12;
		uint64_t end = MIN(start + length, PAGES);
		struct address_space *fork = step % 3 ? NULL : address_space_ref(space);

		memcpy(before, offsets, sizeof(offsets));
		address_space_insert(&space,
				     &(struct region){ { start, end, step * 100, .path = "x" } },
				     ignore, NULL);
		for (uint64_t page = start; page < end; page++)
			offsets[page] = step * 100 + page - start;
		check(space, offsets);
		if (fork)
			check(fork, before);
		address_space_unref(fork);
	}
	address_space_unref(space);
}

RUN_TESTS(cmocka_unit_test(later_mappings_cover_earlier_ones_and_forks_keep_theirs))
