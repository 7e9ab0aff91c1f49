// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"
#include "base/clock.h"
#include "base/cpus.h"
#include "base/proc.h"
#include "target/maps.h"
#include "unit.h"

static void check_text(char *made, const char *wanted)
{
	assert_string_equal(made, wanted);
	free(made);
}

TEST(escaping)
{
	check_text(text_escape("plain é 日本"), "plain é 日本");
	check_text(text_escape("\033[0m\n\177"), "\\x1b[0m\\x0a\\x7f");
	check_text(text_escape("\xc0\xaf\xed\xa0\x80\xe2\x82"),
		   "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
	check_text(text_escape("\xc2\x9b"), "\\xc2\\x9b");
	check_text(text_shell_quote("a/b.data"), "a/b.data");
	check_text(text_shell_quote("it's $(x)"), "'it'\\''s $(x)'");
}

TEST(quantities)
{
	const char *const spellings[] = { "1536K", "1.5M", " 1.5 MiB\r\n", "1.5mb", "1572864" };
	const char *const wrong[] = { "", "M", "-1", "1e3", "0x10", "1,5M", "9999999T", "nan" };
	uint64_t value;
	int64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		succeeds(parse_size(spellings[i], &value));
		assert_int_equal(value, 1572864);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		fails_with(parse_size(wrong[i], &value), "not a size");
	succeeds(parse_duration("1.5 Min", &value));
	assert_int_equal(value, 90 * SECOND);
	succeeds(parse_number(" 010 ", 0, 10, &number));
	assert_int_equal(number, 10);
	fails_with(parse_number("99999999999999999999", 0, INT64_MAX, &number), "out of range");
}

TEST(cpu_lists)
{
	struct cpus cpus = {};

	succeeds(cpus_parse("0, 62-65", &cpus));
	assert_int_equal(cpus_count(&cpus), 5);
	assert_true(cpus_has(&cpus, 64));
	fails_with(cpus_parse("3-1", &cpus), "out of range");
	fails_with(cpus_parse("1,,2", &cpus), "not a whole number");
}

TEST(proc_maps)
{
	char file[] = "7f00-9f00 r-xs 00002000 103:0a 77      /a b\\012c (deleted)\n";
	char named[] = "1000-2000 rwxp 00000000 00:00 0    [anon:jit]\n";
	struct mapping mapping;

	assert_true(proc_parse_mapping(file, &mapping));
	assert_string_equal(mapping.path, "/a b\nc (deleted)");
	assert_int_equal(mapping.file.device, 0x103 << 20 | 10);
	assert_int_equal(mapping.offset, 0x2000);
	assert_int_equal(mapping.flags, MAP_SHARED);
	assert_true(proc_parse_mapping(named, &mapping));
	assert_string_equal(mapping.path, "//anon");
	assert_false(mapping.has_file);
}

RUN_TESTS(cmocka_unit_test(escaping), cmocka_unit_test(quantities), cmocka_unit_test(cpu_lists),
	  cmocka_unit_test(proc_maps))
