// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

#include "base/text.h"

#define ERASE_LINE "\r\033[K"

static enum log_level shown = LOG_INFO;
static atomic_bool status_drawn;

void log_set_level(enum log_level level)
{
	shown = level;
}

bool log_shows(enum log_level level)
{
	return level <= shown;
}

void log_line(enum log_level level, const char *pattern, ...)
{
	char *text;
	va_list args;

	if (!log_shows(level))
		return;
	va_start(args, pattern);
	int length = vasprintf(&text, pattern, args);
	va_end(args);

	AUTO_FREE char *raw = must(length < 0 ? nullptr : text);
	AUTO_FREE char *safe = text_escape(raw);

	fprintf(stderr, "%sbidrec: %s%s\n", atomic_exchange(&status_drawn, false) ? ERASE_LINE : "",
		level == LOG_WARNING ? "warning: " : "", safe);
}

void log_status(const char *line)
{
	struct winsize window;

	if (!log_shows(LOG_INFO) || (!*line && !status_drawn) ||
	    ioctl(STDERR_FILENO, TIOCGWINSZ, &window))
		return;
	/* A background job stays off the terminal. */
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	if (foreground > 0 && foreground != getpgrp())
		return;

	AUTO_FREE char *safe = text_escape(line);

	fprintf(stderr, ERASE_LINE "%.*s", window.ws_col ? window.ws_col - 1 : 79, safe);
	status_drawn = *line;
}
