/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lines on stderr. Every line is escaped, so names from a target may be passed as they are. */
#pragma once

#include "base/util.h"

enum log_level {
	LOG_ERROR, /* shown even with -q */
	LOG_WARNING,
	LOG_INFO,
	LOG_DEBUG, /* shown with -v */
};

void log_set_level(enum log_level level);
bool log_shows(enum log_level level);
void log_line(enum log_level level, const char *pattern, ...) PRINTF(2);

#define log_error(...) log_line(LOG_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LOG_DEBUG, __VA_ARGS__)

/* Draws a line that the next line replaces; only on a terminal. An empty line erases it. */
void log_status(const char *line);
