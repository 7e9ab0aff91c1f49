// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The address space, against an array with an entry for each page. */
#include "model/address_space.h"

#include <pthread.h>

#include "unit.h"

#define PAGES 256
#define SNAPSHOTS 8

struct pair {
	struct address_space space;
	uint64_t offsets[PAGES]; /* 0: nothing is there */
};

static void count_in_order(void *context, const struct region *region)
{
	struct range *seen = context;

	assert_true(TAKE(seen->end, region->mapping.end) <= region->mapping.start);
	seen->offset++;
}

static bool agrees(const struct pair *pair)
{
	const struct region *next = nullptr;

	for (uint64_t page = PAGES; page--;) {
		const struct region *region = address_space_find(&pair->space, page, page + 1);

		next = region ?: next;
		if ((region ? region->mapping.offset + page - region->mapping.start : 0) !=
			    pair->offsets[page] ||
		    address_space_find(&pair->space, page, PAGES) != next)
			return false;
	}
	return true;
}

static void insert(struct pair *pair, struct binary *binary)
{
	uint64_t start = random() % PAGES, length = 1 + random() % (random() % 30 ? 6 : 90);
	uint64_t end = MIN(start + length, PAGES), offset = 1 + random();

	address_space_insert(&pair->space, &(struct region){ { start, end, offset, .path = "x" },
							     .binary = binary });
	for (uint64_t page = start; page < end; page++)
		pair->offsets[page] = offset + page - start;
}

static bool keep_some(void *context, const struct region *region)
{
	struct pair *pair = context;
	bool keeps = random() % 3;

	for (uint64_t page = region->mapping.start; !keeps && page < region->mapping.end; page++)
		pair->offsets[page] = 0;
	return keeps;
}

static void take_snapshot(struct pair *copy, const struct pair *pair)
{
	struct address_space earlier = TAKE(copy->space, address_space_snapshot(&pair->space));

	memmove(copy->offsets, pair->offsets, sizeof(copy->offsets));
	address_space_free(&earlier);
}

TEST(any_changes_and_snapshots_agree_with_the_array)
{
	for (int seed = 1; seed <= 10; seed++) {
		struct binary binary = { .references = 1, .path = "binary" };
		struct pair pairs[SNAPSHOTS] = {};

		srandom(seed);
		for (int step = 0; step < 1000; step++) {
			struct pair *pair = &pairs[random() % SNAPSHOTS];
			struct range seen = {};

			if (!(random() % 10))
				take_snapshot(&pairs[random() % SNAPSHOTS], pair);
			if (!(random() % 100))
				address_space_filter(&pair->space, keep_some, pair);
			insert(pair, random() % 2 ? &binary : nullptr);
			address_space_visit(&pair->space, count_in_order, &seen);
			assert_int_equal(seen.offset, pair->space.count);
			assert_true(agrees(pair) && agrees(&pairs[step % SNAPSHOTS]));
		}
		for (int i = 0; i < SNAPSHOTS; i++)
			address_space_free(&pairs[i].space);
		assert_int_equal(binary.references, 1);
	}
}

/* A copy of the whole tree at each step would take hours, and a lopsided one all the stack. */
TEST(a_change_after_a_snapshot_copies_little)
{
	struct binary binary = { .references = 1, .path = "binary" };
	AUTO(address_space_free) struct address_space space = {};

	for (uint64_t page = 0; page < 100000; page++) {
		AUTO(address_space_free)
		struct address_space before = address_space_snapshot(&space);

		address_space_insert(&space,
				     &(struct region){ { page, page + 1 }, .binary = &binary });
		assert_in_range(binary.references - 1 - space.count, 0, 30);
	}
}

static void *search(void *snapshot)
{
	bool right = true;

	for (int i = 0; i < 200; i++)
		right &= agrees(snapshot);
	return right ? snapshot : nullptr;
}

TEST(another_thread_searches_a_snapshot_meanwhile)
{
	struct pair pair = {}, snapshot = {};
	pthread_t thread;
	void *result;

	for (int i = 0; i < 200; i++)
		insert(&pair, nullptr);
	take_snapshot(&snapshot, &pair);
	pthread_create(&thread, nullptr, search, &snapshot);
	for (int i = 0; i < 20000; i++)
		insert(&pair, nullptr);
	pthread_join(thread, &result);
	assert_non_null(result);
	address_space_free(&pair.space);
	address_space_free(&snapshot.space);
}

RUN_TESTS(cmocka_unit_test(any_changes_and_snapshots_agree_with_the_array),
	  cmocka_unit_test(a_change_after_a_snapshot_copies_little),
	  cmocka_unit_test(another_thread_searches_a_snapshot_meanwhile))
