/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* cmocka, and assertions about errors. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **)

#define RUN_TESTS(...)                                                                             \
	int main(void)                                                                             \
	{                                                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ };                                 \
		return cmocka_run_group_tests(tests, nullptr, nullptr);                            \
	}

static inline void succeeds(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

static inline void fails_with(struct error *error, const char *words)
{
	if (!error || !strstr(error->message, words))
		fail_msg("wanted '%s', got '%s'", words, error ? error->message : "success");
	error_destroy(error);
}
