// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/util.h"

void fill_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	close_fd(&fd);
}

void let_go_of_inherited(void)
{
	AUTO_CLOSEDIR DIR *dir = opendir("/proc/self/fd");
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (const struct dirent *entry; dir && null >= 0 && (entry = readdir(dir));) {
		int fd = (int)strtol(entry->d_name, nullptr, 10);

		if (*entry->d_name != '.' && fd != STDERR_FILENO && !fcntl(fd, F_GETFD))
			dup3(null, fd, O_CLOEXEC);
	}
}

void raise_descriptor_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
