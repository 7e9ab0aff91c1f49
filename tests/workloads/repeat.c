// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * repeat KIND COUNT [PATH]: does one small thing many times.
 *   syscalls, mmaps    getppid; an anonymous mmap and munmap
 *   processes          runs PATH
 *   binaries           runs copies of PATH, each with an id of its own, and deletes them
 *   libraries          loads copies of PATH, each with an id of its own, and runs each
 */
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "library.h"

static void run(char *path)
{
	pid_t pid;

	CHECK(!posix_spawn(&pid, path, NULL, NULL, (char *[]){ path, "0", NULL }, environ));
	waitpid(pid, NULL, 0);
}

/* The copy's id starts with its number. */
static char *copy(const char *path, long number)
{
	static const char note[] = "\4\0\0\0\24\0\0\0\3\0\0\0GNU";
	static char image[1 << 20], name[64];
	int from = open(path, O_RDONLY);
	ssize_t size = read(from, image, sizeof(image));

	CHECK(size > 0);

	char *id = memmem(image, size, note, sizeof(note));

	CHECK(id);
	memcpy(id + sizeof(note), &number, sizeof(number));
	snprintf(name, sizeof(name), "./copy-%ld", number);

	int to = open(name, O_WRONLY | O_CREAT | O_EXCL, 0700);

	CHECK(to < 0 || write(to, image, size) == size);
	close(from);
	close(to);
	return name;
}

int main(int argc, char **argv)
{
	CHECK(argc > 2);
	for (long i = 0, count = atol(argv[2]); i < count; i++) {
		if (*argv[1] == 's') {
			syscall(SYS_getppid);
		} else if (*argv[1] == 'm') {
			munmap(mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				    -1, 0),
			       1);
		} else if (*argv[1] == 'p') {
			run(argv[3]);
		} else if (*argv[1] == 'b') {
			char *name = copy(argv[3], i);

			run(name);
			unlink(name);
		} else {
			spin(load(copy(argv[3], i)).hot, 1);
		}
	}
	return 0;
}
