// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* stacks CASE [MILLISECONDS [SIZE]]: burns CPU time in main > outer > via_CASE > ... */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

#define KEPT __attribute__((noinline, used))
#define ESCAPES(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static long milliseconds, size;
static volatile sig_atomic_t handled;

DEFINE_HOT(hot_stacks)

KEPT void via_plain(void)
{
	spin(hot_stacks, milliseconds);
}

KEPT void via_deep(void) /* NOLINT(misc-no-recursion) */
{
	if (size--)
		via_deep();
	else
		via_plain();
	ESCAPES(0);
}

/* The array also stands for secrets on the stack. */
KEPT void via_large(void)
{
	char array[size];

	for (long i = 0; i < size; i++)
		array[i] = "TOPSECRET"[i % 9];
	ESCAPES(array);
	via_plain();
}

KEPT void via_realigned(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.VLASize) */
	char aligned[64] __attribute__((aligned(256))), varying[size];

	ESCAPES(aligned);
	ESCAPES(varying);
	via_plain();
}

KEPT void handler(int number)
{
	via_plain();
	handled = number;
}

KEPT void via_signal(void)
{
	signal(SIGVTALRM, handler);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 1000 }, NULL);
	while (!handled)
		;
}

KEPT void call_library(void)
{
	static const char *volatile text = "";

	for (int i = 0; i < 100000; i++)
		ESCAPES(strlen(text));
}

KEPT void call_vdso(void)
{
	for (int i = 0; i < 10000; i++)
		clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 });
}

KEPT void call_kernel(void)
{
	for (int i = 0; i < 10000; i++)
		getppid();
}

KEPT void *in_thread(void *unused)
{
	via_plain();
	return unused;
}

KEPT void via_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, in_thread, NULL) && !pthread_join(thread, NULL));
}

KEPT void via_fork(void)
{
	if (fork())
		wait(NULL);
	else
		via_plain();
}

KEPT __attribute__((noreturn)) void never_returns(void)
{
	via_plain();
	exit(0);
}

/* Its return address is the start of the next function. */
KEPT void via_noreturn(void)
{
	never_returns();
}

/* Generated code that links its frame, and calls its argument. */
KEPT void via_jit(void)
{
#if defined(__aarch64__)
	static const uint32_t code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
					 0xd65f03c0 };
#else
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#endif
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(void (*)(void)))page)(via_plain);
	ESCAPES(__builtin_frame_address(0));
}

#ifdef __x86_64__
/* As OpenSSL does it: the frame is found through another register, and then through memory. */
__asm__(".pushsection .text\n.globl via_assembly, via_bare\n"
	".type via_assembly, @function\nvia_assembly: .cfi_startproc\n"
	"push %rbx\n.cfi_def_cfa_offset 16\n.cfi_offset rbx, -16\n"
	"mov %rsp, %rbx\n.cfi_def_cfa_register rbx\n"
	"sub $200, %rsp\nand $-64, %rsp\ncall via_plain\n"
	"mov %rbx, 8(%rsp)\n.cfi_escape 0x0f, 5, 0x77, 8, 0x06, 0x23, 16\n"
	"xor %ebx, %ebx\ncall via_plain\n"
	"mov 8(%rsp), %rsp\n.cfi_def_cfa rsp, 16\npop %rbx\n.cfi_def_cfa_offset 8\nret\n"
	".cfi_endproc\n.size via_assembly, . - via_assembly\n"
	/* With no CFI and no frame pointer, and with addresses of code all over its frame. */
	".type via_bare, @function\nvia_bare: push %rbp\nlea via_jit+9(%rip), %rax\n"
	"push %rax\npush %rax\nmov %rsp, %rbp\ncall via_plain\n"
	"add $16, %rsp\npop %rbp\nret\n.size via_bare, . - via_bare\n.popsection");
void via_assembly(void), via_bare(void);
#endif

KEPT void outer(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
		int repeats;
	} cases[] = {
		{ "plain", via_plain },		{ "deep", via_deep },
		{ "large", via_large },		{ "realigned", via_realigned },
		{ "signal", via_signal },	{ "thread", via_thread },
		{ "fork", via_fork },		{ "noreturn", via_noreturn },
		{ "library", call_library, 1 }, { "vdso", call_vdso, 1 },
		{ "kernel", call_kernel, 1 },	{ "jit", via_jit },
#ifdef __x86_64__
		{ "assembly", via_assembly },	{ "bare", via_bare },
#endif
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(name, cases[i].name) && cases[i].repeats)
			spin(cases[i].run, milliseconds);
		else if (!strcmp(name, cases[i].name))
			cases[i].run();
	}
}

int main(int argc, char **argv)
{
	milliseconds = argc > 2 ? atol(argv[2]) : 100;
	size = argc > 3 ? atol(argv[3]) : 100;
	outer(argv[1]);
	return 0;
}
