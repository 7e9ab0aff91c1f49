// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Event syntax, on the machine with two kinds of core that pmus/ describes. */
#include "events/syntax.h"
#include "unit.h"

#define AUTO_EVENTS AUTO(event_list_free)

static struct event_list parse(const char *text)
{
	struct event_list list = {};

	succeeds(events_parse(&list, text, "pmus"));
	return list;
}

TEST(a_hardware_event_counts_on_both_kinds_of_core)
{
	AUTO_EVENTS struct event_list list = parse("cycles:u, cpu-clock,r1c2,mem-loads");

	assert_int_equal(list.count, 7);
	assert_string_equal(list.events[0].name, "cpu_atom/cycles/u");
	assert_int_equal(list.events[0].attr.config, 10ULL << 32 | PERF_COUNT_HW_CPU_CYCLES);
	assert_int_equal(list.events[0].cpus->bits[0], 0xf0);
	assert_int_equal(list.events[1].attr.config, 4ULL << 32 | PERF_COUNT_HW_CPU_CYCLES);
	assert_int_equal(list.events[1].cpus->bits[0], 0x0f);
	assert_null(list.events[2].cpus);
	assert_int_equal(list.events[3].attr.type, 10);
	assert_int_equal(list.events[3].attr.config, 0x1c2);
	assert_int_equal(list.events[5].attr.config, 0x5d0);
	assert_int_equal(list.events[6].attr.config, 0x1cd);
}

TEST(a_group_is_repeated_whole)
{
	AUTO_EVENTS struct event_list list = parse("pair{cycles,instructions:k}:p");

	assert_int_equal(list.count, 4);
	for (size_t i = 0; i < list.count; i++) {
		assert_int_equal(list.events[i].leader, i / 2 * 2);
		assert_int_equal(list.events[i].attr.precise_ip, 1);
		assert_int_equal(list.events[i].attr.exclude_user, i % 2);
	}
	assert_string_equal(list.events[2].group_name, "pair");
}

TEST(chosen_cpus_need_only_their_own_kind)
{
	AUTO_EVENTS struct event_list list = parse("cycles,cpu-clock");

	event_list_keep_for(&list, &(struct cpus){ .bits = { 1 } });
	assert_int_equal(list.count, 2);
	assert_string_equal(list.events[0].name, "cpu_core/cycles/");
}

TEST(terms)
{
	AUTO_EVENTS struct event_list list =
		parse("cpu_core/Event=0x1c0, "
		      "umask=2,inv,name='mine',period=7/k,cpu_core/mem-loads,ldlat=30/");

	assert_int_equal(list.count, 2);
	assert_int_equal(list.events[0].attr.type, 4);
	assert_int_equal(list.events[0].attr.config, 1ULL << 32 | 1 << 23 | 0x2c0);
	assert_int_equal(list.events[0].attr.sample_period, 7);
	assert_string_equal(list.events[0].name, "mine");
	assert_int_equal(list.events[1].attr.config1, 30);
}

TEST(mistakes)
{
	const char *const cases[][2] = {
		{ "cpu_core/umask=256/", "does not fit" },
		{ "cpu_core/frob=1/", "term 'frob'" },
		{ "cpu_core/event=1", "closing /" },
		{ "nothing/event=1/", "no PMU" },
		{ "cycles,", "name is missing" },
		{ "{{cycles}}", "no group inside" },
		{ "cycles:pppp", ":ppp" },
		{ "cycles/period=0/", "above 0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_EVENTS struct event_list list = {};

		fails_with(events_parse(&list, cases[i][0], "pmus"), cases[i][1]);
	}
}

RUN_TESTS(cmocka_unit_test(a_hardware_event_counts_on_both_kinds_of_core),
	  cmocka_unit_test(a_group_is_repeated_whole), cmocka_unit_test(terms),
	  cmocka_unit_test(chosen_cpus_need_only_their_own_kind), cmocka_unit_test(mistakes))
