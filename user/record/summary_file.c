// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/summary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/io.h"
#include "output/destination.h"

static bool is_same_place(const char *a, const char *b)
{
	struct stat first, second;

	return !strcmp(a, b) || (destination_is_stdout(a) && destination_is_stdout(b)) ||
	       (!stat(a, &first) && !stat(b, &second) && same_inode(&first, &second));
}

struct error *open_summary(const struct record_settings *settings, int *fd)
{
	ACT_AS(settings->run_as);

	if (!settings->summary)
		return nullptr;
	*fd = strcmp(settings->summary, "-")
		      ? open(settings->summary, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
		      : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0)
		return error_errno(errno, "--summary: cannot create %s", settings->summary);
	/* Asked once the file exists, and before it is emptied: it may be an earlier recording. */
	if (is_same_place(settings->summary, settings->output))
		return error_new("--summary and -o both name %s; change one", settings->summary);
	if (!destination_is_stdout(settings->summary) && ftruncate(*fd, 0) && errno != EINVAL)
		return error_errno(errno, "--summary: cannot empty %s", settings->summary);
	return nullptr;
}
