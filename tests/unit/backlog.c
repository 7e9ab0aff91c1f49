// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/backlog.h"
#include "base/io.h"
#include "base/text.h"
#include "unit.h"

#define MESSAGE_SIZE (60 * KIB + 1)

static bool is_open(const char *name)
{
	for (int fd = 0; fd < 64; fd++) {
		AUTO_FREE char *link = format("/proc/self/fd/%d", fd);
		char path[256] = "";

		if (readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, name))
			return true;
	}
	return false;
}

/* Another thread does the spilling. */
#define EVENTUALLY(condition)                                                                      \
	for (int waited = 0; !(condition); usleep(1000))                                           \
	assert_true(++waited < 60000)

static void put_until(struct backlog *backlog, int *count, uint64_t bytes)
{
	struct buffer message = {};

	for (; *count * MESSAGE_SIZE < bytes; ++*count) {
		memset(buffer_extend(&message, MESSAGE_SIZE), *count, MESSAGE_SIZE);
		backlog_put(backlog, *count, &message);
	}
}

static void check_all(struct backlog *backlog, int count)
{
	AUTO_BUFFER struct buffer message = {};

	for (int i = 0; i < count; i++) {
		assert_int_equal(backlog_get(backlog, &message), i);
		assert_int_equal(message.size, MESSAGE_SIZE);
		assert_int_equal(message.data[MESSAGE_SIZE - 1], i % 256);
	}
	assert_false(backlog_is_full(backlog));
	backlog_destroy(backlog);
}

TEST(compressed_data_goes_to_a_memfd_and_then_to_a_file)
{
	struct backlog *backlog = backlog_create(true, 24 * MIB);
	AUTO_FREE char *file = format("%s/bidrec-", scratch_directory());
	int count = 0;

	put_until(backlog, &count, 8 * MIB);
	EVENTUALLY(is_open("memfd:bidrec-backlog"));
	assert_false(is_open(file));
	put_until(backlog, &count, 20 * MIB);
	EVENTUALLY(is_open(file));
	assert_false(backlog_is_full(backlog));
	put_until(backlog, &count, 25 * MIB);
	assert_true(backlog_is_full(backlog));
	check_all(backlog, count);
}

TEST(with_nowhere_to_spill_it_is_full_early_and_loses_nothing)
{
	struct backlog *backlog = backlog_create(false, GIB);
	int count = 0;

	setenv("TMPDIR", "/nowhere", true);
	put_until(backlog, &count, 2 * MIB);
	EVENTUALLY(backlog_is_full(backlog));
	assert_false(is_open("memfd:bidrec-backlog"));
	check_all(backlog, count);
}

RUN_TESTS(cmocka_unit_test(compressed_data_goes_to_a_memfd_and_then_to_a_file),
	  cmocka_unit_test(with_nowhere_to_spill_it_is_full_early_and_loses_nothing))
