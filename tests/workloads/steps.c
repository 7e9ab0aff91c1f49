// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * steps STEP...: does things to its address space, one for each word. Most work on the library
 * that the last `load` loaded.
 */
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "library.h"

#define RX (PROT_READ | PROT_EXEC)
#define RW (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define HUGE_PAGE (2 << 20)

static struct library library;

DEFINE_HOT(jitted)

static char *map(void *at, size_t size, int prot, int flags, int fd, size_t offset)
{
	char *start = mmap(at, size, prot, flags | (at ? MAP_FIXED : 0), fd, (off_t)offset);

	CHECK(start != MAP_FAILED);
	return start;
}

static void moved_to(char *text)
{
	library.hot = (void (*)(void))(text + ((char *)library.hot - library.text));
	library.text = text;
	__builtin___clear_cache(text, text + library.text_size);
}

static char *copy_of_text(void)
{
	return memcpy(map(NULL, library.text_size, RW, ANONYMOUS, -1, 0), library.text,
		      library.text_size);
}

static void copy_over(int prot, int flags, size_t size)
{
	char *copy = copy_of_text();

	map(library.text, size, prot, flags, -1, 0);
	usleep(prot & PROT_EXEC ? 20000 : 0);
	memcpy(library.text, copy, library.text_size);
	CHECK(prot & PROT_EXEC || !mprotect(library.text, size, RX));
	moved_to(library.text);
}

static void step_load(const char *path)
{
	library = load(path);
	dprintf(STDOUT_FILENO, "text %p\n", library.text);
}

static void step_copy_text(const char *how)
{
	size_t size = library.text_size;
	char *copy = copy_of_text();

	if (!strcmp(how, "copy")) {
		copy_over(RW, ANONYMOUS, size);
	} else if (!strcmp(how, "writable")) {
		copy_over(RW | PROT_EXEC, ANONYMOUS, size);
	} else if (!strcmp(how, "huge")) {
		copy_over(RW, ANONYMOUS | MAP_HUGETLB, HUGE_PAGE);
	} else if (!strcmp(how, "memfd")) {
		int fd = memfd_create("text", 0);

		CHECK(write(fd, copy, size) == (ssize_t)size);
		map(library.text, size, RX, MAP_SHARED, fd, 0);
	} else {
		/* "patched" makes one byte differ, in a function that is not run. */
		if (!strcmp(how, "patched"))
			copy[(char *)dlsym(library.handle, "main") - library.text] ^= 1;
		CHECK(!mprotect(copy, size, RX));
		CHECK(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, library.text) ==
		      library.text);
		moved_to(library.text);
	}
}

/* PATH,OFFSET: maps the library's text anew from a copy that starts at OFFSET in PATH. */
static void step_map(const char *place)
{
	char *path = strdup(place), *comma = strchr(path, ',');

	*comma = '\0';

	int fd = open(path, O_RDONLY);
	char *text = map(NULL, library.text_size, PROT_READ, MAP_PRIVATE, fd,
			 atol(comma + 1) + library.text_offset);

	CHECK(!mprotect(text, library.text_size, RX));
	moved_to(text);
	close(fd);
	free(path);
}

static void step_move(const char *unused)
{
	size_t size = library.text_size;
	char *to = map(NULL, size, PROT_NONE, ANONYMOUS, -1, 0);

	(void)unused;
	CHECK(mremap(library.text, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
	moved_to(to);
}

/* Unloads the library, and puts other code where it was. */
static void step_jit(const char *unused)
{
	char path[64];

	(void)unused;
	dlclose(library.handle);
	map(library.text, library.text_size, RW | PROT_EXEC, ANONYMOUS, -1, 0);
	memcpy(library.hot, jitted, 128);
	moved_to(library.text);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *file = fopen(path, "w");

	CHECK(file);
	fprintf(file, "%lx 80 hot_jit\n", (long)library.hot);
	fclose(file);
}

/* Each way that memory becomes executable, for a comparison with what the kernel reports. */
static void step_every_way(const char *path)
{
	size_t page = getpagesize();
	int fd = open(path, O_RDONLY), segment = shmget(IPC_PRIVATE, page, 0700);
	char *area = map(NULL, 16 * page, RW, ANONYMOUS, -1, 0);

	CHECK(!mprotect(area + page, page, RX));
	CHECK(!mprotect(area + 2 * page, page, RX));
	CHECK(!madvise(area + 6 * page, page, MADV_DONTFORK));
	CHECK(!mprotect(area + 5 * page, 3 * page, RX | PROT_WRITE));
	map(area + 10 * page, page, RX, MAP_PRIVATE, fd, 0);
	CHECK(!munmap(area + 12 * page, 2 * page));
	CHECK(mmap(area + 12 * page, page, RX, ANONYMOUS, -1, 0) != MAP_FAILED);
	map(NULL, page, RX, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	map(NULL, 2 * (size_t)HUGE_PAGE, RX, ANONYMOUS, -1, 0);
	CHECK(shmat(segment, NULL, SHM_EXEC) != (void *)-1);
	shmctl(segment, IPC_RMID, NULL);
	CHECK(!mprotect((char *)&page - (size_t)&page % page, page, RX | PROT_WRITE));
	personality(READ_IMPLIES_EXEC);
	map(NULL, page, PROT_READ, MAP_PRIVATE, fd, 0);
	CHECK(!mprotect(area + 15 * page, page, PROT_READ));
	CHECK(sbrk((long)page * 4) != (void *)-1);
	personality(0);
}

static void step_storm(const char *count)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	for (long i = atol(count); i; i--)
		munmap(map(NULL, 1, RX, i % 2 ? MAP_PRIVATE : ANONYMOUS, i % 2 ? fd : -1, 0), 1);
	close(fd);
}

/* Neighbours differ in protection, so that they do not merge. */
static void step_many(const char *count)
{
	for (long i = atol(count); i; i--)
		map(NULL, 1, i % 2 ? RX : RX | PROT_WRITE, ANONYMOUS, -1, 0);
}

static void step_touch(const char *path)
{
	int fd = open(path, O_RDONLY);

	map(NULL, 1, RX, MAP_PRIVATE, fd, 0);
	close(fd);
}

/* PATH: runs that program from a memfd whose name tries to leave the store. */
static void step_memfd_exec(const char *path)
{
	int from = open(path, O_RDONLY), fd = memfd_create("x/../../../../escaped", 0);
	struct stat status;

	CHECK(!fstat(from, &status));
	CHECK(write(fd, map(NULL, status.st_size, PROT_READ, MAP_PRIVATE, from, 0),
		    status.st_size) > 0);
	CHECK(!fexecve(fd, (char *[]){ "program", NULL }, environ));
}

static void (*volatile shared_hot)(void);

static int run_shared(void *unused)
{
	(void)unused;
	while (!shared_hot)
		usleep(1000);
	spin(shared_hot, 150);
	return 0;
}

/* Starts a process, not a thread, in this address space. It runs the library of the next `join`. */
static void step_share(const char *unused)
{
	static char stack[256 << 10] __attribute__((aligned(16)));

	(void)unused;
	CHECK(clone(run_shared, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL) > 0);
}

static void step_join(const char *unused)
{
	(void)unused;
	shared_hot = library.hot;
	CHECK(wait(NULL) > 0);
}

/* A child runs the library that is loaded now, while this process goes on. */
static void step_fork(const char *milliseconds)
{
	if (!fork()) {
		spin(library.hot, atol(milliseconds));
		_exit(0);
	}
}

/* Takes a write lease on a file, and maps it as code and as data. Any open of it is then fatal. */
static void step_lease(const char *path)
{
	int fd = open(path, O_RDONLY);

	CHECK(!fcntl(fd, F_SETLEASE, F_WRLCK));
	map(NULL, 1, PROT_READ, MAP_PRIVATE, fd, getpagesize());
	moved_to(map(NULL, library.text_size, RX, MAP_PRIVATE, fd, library.text_offset));
}

/* Maps 300 windows of a file, past its first 256 MiB, as data and as code. */
static void step_windows(const char *path)
{
	const size_t size = 64 << 10;
	int fd = open(path, O_RDONLY);

	for (size_t i = 0; i < 600; i++)
		munmap(map(NULL, size, i % 2 ? RX : PROT_READ, MAP_PRIVATE, fd, (4096 + i) * size),
		       size);
}

/* Maps and unmaps code, each time at a new address. */
static void step_wander(const char *count)
{
	for (long i = atol(count); i; i--) {
		munmap(map((char *)(1L << 38) + i * 2 * getpagesize(), 1, RX, ANONYMOUS, -1, 0), 1);
		if (i % 64 == 0)
			usleep(1);
	}
}

static void step_spin(const char *milliseconds)
{
	spin(library.hot, atol(milliseconds));
}

static void step_spin_here(const char *milliseconds)
{
	spin(jitted, atol(milliseconds));
}

static void step_simple(const char *word)
{
	const char *value = strchr(word, '=') + 1;

	if (!strcmp(word, "unload"))
		dlclose(library.handle);
	else if (!strcmp(word, "pause"))
		pause_for_test();
	else if (!strncmp(word, "name=", 5))
		prctl(PR_SET_NAME, value);
	else
		CHECK(!strncmp(word, "shell=", 6) && !system(value)); /* NOLINT: it is meant */
}

int main(int argc, char **argv)
{
	static const struct {
		const char *prefix;
		void (*run)(const char *);
	} steps[] = {
		{ "load=", step_load },	      { "copy-text=", step_copy_text },
		{ "map=", step_map },	      { "move", step_move },
		{ "jit", step_jit },	      { "every-way=", step_every_way },
		{ "storm=", step_storm },     { "many=", step_many },
		{ "touch=", step_touch },     { "memfd-exec=", step_memfd_exec },
		{ "share", step_share },      { "join", step_join },
		{ "fork=", step_fork },	      { "lease=", step_lease },
		{ "windows=", step_windows }, { "wander=", step_wander },
		{ "spin=", step_spin },	      { "spin-here=", step_spin_here },
		{ "", step_simple },
	};

	for (int i = 1; i < argc; i++) {
		size_t at = 0;

		while (strncmp(argv[i], steps[at].prefix, strlen(steps[at].prefix)) != 0)
			at++;
		steps[at].run(argv[i] + strlen(steps[at].prefix));
	}
	/* The library's destructors may be where its text no longer is. */
	_exit(0);
}
