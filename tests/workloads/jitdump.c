// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs generated code, and describes it in jit-PID.dump for `perf inject --jit`. */
#include <stdint.h>
#include <sys/wait.h>

#include "library.h"

#define CODE_SIZE 128

DEFINE_HOT(template)

extern const ElfW(Ehdr) __ehdr_start;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void add_record(FILE *dump, uint32_t kind, const void *body, size_t size)
{
	const struct {
		uint32_t kind, size;
		uint64_t time;
	} head = { kind, sizeof(head) + size, now() };

	CHECK(fwrite(&head, sizeof(head), 1, dump) && fwrite(body, size, 1, dump));
}

static void load_code(FILE *dump, char *code, const char *name, uint32_t line, uint64_t index)
{
	const struct {
		uint64_t code, count, address;
		uint32_t line, column;
		char file[16];
	} lines = { (uintptr_t)code, 1, (uintptr_t)code, line, 0, "script.x" };
	struct {
		uint32_t pid, tid;
		uint64_t address, code_address, code_size, index;
		char name[16], code[CODE_SIZE];
	} record = { getpid(), getpid(), (uintptr_t)code, (uintptr_t)code, CODE_SIZE, index };

	strcpy(record.name, name);
	memcpy(code, memcpy(record.code, template, CODE_SIZE), CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	add_record(dump, 2, &lines, sizeof(lines));
	add_record(dump, 0, &record, sizeof(record));
}

static void move(FILE *dump, char *from, char *to, uint64_t index)
{
	const struct {
		uint32_t pid, tid;
		uint64_t address, from, to, size, index;
	} record = { getpid(),	    getpid(),  (uintptr_t)to, (uintptr_t)from,
		     (uintptr_t)to, CODE_SIZE, index };

	memcpy(to, from, CODE_SIZE);
	__builtin___clear_cache(to, to + CODE_SIZE);
	add_record(dump, 1, &record, sizeof(record));
}

/* As .NET has it, or else anonymous. */
static char *map_code(size_t size, int in_memfd)
{
	int fd = in_memfd ? memfd_create("doublemapper", 0) : -1;

	CHECK(!in_memfd || !ftruncate(fd, 1L << 30));
	return mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		    in_memfd ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, in_memfd << 20);
}

/*
 * Arguments: milliseconds, the number of idle functions, and "memfd". A function is replaced by
 * another, which then moves and runs in a child too. The dump is written only at the end.
 */
int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? atol(argv[1]) : 100, idle = argc > 2 ? atol(argv[2]) : 0;
	char *code = map_code((2 + idle) * CODE_SIZE, argc > 3), *other = code + CODE_SIZE,
	     path[64];
	const struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), __ehdr_start.e_machine, 0, getpid(), now() };

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());

	FILE *dump = fopen(path, "w+");

	CHECK(dump &&
	      mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
	CHECK(fwrite(&header, sizeof(header), 1, dump));
	for (long i = 0; i < idle; i++)
		load_code(dump, other + (i + 1) * CODE_SIZE, "idle_generated_", 1, i);
	load_code(dump, code, "hot_generated_1", 10, idle);
	spin((void (*)(void))code, milliseconds);
	load_code(dump, code, "hot_generated_2", 20, idle + 1);
	spin((void (*)(void))code, milliseconds);
	move(dump, code, other, idle + 1);

	pid_t child = fork();

	spin((void (*)(void))other, milliseconds);
	if (!child)
		_exit(0);
	return wait(NULL) != child;
}
