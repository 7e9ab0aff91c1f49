/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An error carries its message up to main(), which prints it once. NULL means success. */
#pragma once

#include "base/util.h"

#define EXIT_BIDREC_FAILED 125
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

struct error {
	int code; /* an errno value, or 0 */
	char *message;
};

/* The message is one line that names the cause and, where there is one, the remedy. */
#define error_new(...) error_make(0, format(__VA_ARGS__))

/* The same, followed by ": " and the text of an errno value. */
#define error_errno(number, ...)                                                                   \
	({                                                                                         \
		int code_ = (number);                                                              \
		error_make(code_, format(__VA_ARGS__));                                            \
	})

/* Puts text before an error's message, or a remedy after it. Both pass NULL through. */
#define error_prefix(error, ...) error_join(format(__VA_ARGS__), (error), nullptr)
#define error_remedy(error, ...) error_join(nullptr, (error), format(__VA_ARGS__))

[[nodiscard]] struct error *error_make(int code, char *message) __attribute__((returns_nonnull));
[[nodiscard]] struct error *error_join(char *prefix, struct error *error, char *remedy);
void error_destroy(struct error *error);

/* Returns the earlier of two results that failed, and destroys the other. */
[[nodiscard]] struct error *error_first(struct error *earlier, struct error *later);

#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *failed_ = (call);                                                    \
		if (failed_)                                                                       \
			return failed_;                                                            \
	} while (0)
