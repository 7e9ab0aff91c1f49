// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Preloaded, it fails write number $FAIL_WRITE to the recording; with $FAIL_PARTLY, after half of
 * an append has been written. It says "injected" on stderr when it does. Writes to a path with
 * $STALL_WRITES in it wait until there is a file called "go on".
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int count;

static bool is_doomed(int fd)
{
	const char *number = getenv("FAIL_WRITE"), *stalled = getenv("STALL_WRITES");
	char link[64], path[4096] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		return false;
	while (stalled && strstr(path, stalled) && access("go on", F_OK))
		usleep(10000);
	if (!number || !(strstr(path, "/.bidrec-") || strstr(path, "/out")) ||
	    ++count != atoi(number))
		return false;
	syscall(SYS_write, STDERR_FILENO, "injected\n", 9);
	return true;
}

ssize_t write(int fd, const void *data, size_t size)
{
	const char *partly = getenv("FAIL_PARTLY");

	if (!is_doomed(fd))
		return syscall(SYS_write, fd, data, size);
	if (partly && *partly)
		syscall(SYS_write, fd, data, size / 2);
	errno = EIO;
	return -1;
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
	if (!is_doomed(fd))
		return syscall(SYS_pwrite64, fd, data, size, offset);
	errno = EIO;
	return -1;
}
