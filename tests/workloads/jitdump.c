// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs generated code, and describes it in jit-PID.dump for `perf inject --jit`. */
#include <stdint.h>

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

int main(void)
{
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), __ehdr_start.e_machine, 0, getpid(), now() };
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t address, code_address, code_size, index;
		char name[16], code[CODE_SIZE];
	} record = { 0,	       sizeof(record),	now(),		 getpid(),
		     getpid(), (uintptr_t)code, (uintptr_t)code, CODE_SIZE,
		     1,	       "hot_generated" };
	char path[64];

	memcpy(code, memcpy(record.code, template, CODE_SIZE), CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());

	int fd = open(path, O_RDWR | O_CREAT, 0600);

	CHECK(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED);
	usleep(20000); /* as in Node.js, it stays empty for a while */
	CHECK(write(fd, &header, sizeof(header)) > 0 && write(fd, &record, sizeof(record)) > 0);
	spin((void (*)(void))code, 200);
	return 0;
}
