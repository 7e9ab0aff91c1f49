/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What unwinding needs to know of an instruction set. Registers go by their DWARF numbers. */
#pragma once

#include <stdint.h>

#define MAX_REGISTERS 33
#define NO_REGISTER UINT8_MAX

struct machine {
	uint16_t elf_machine;
	uint8_t word_size;
	uint8_t sp, fp, pc;
	uint8_t link;		/* where a call leaves its return address, if not on the stack */
	uint8_t syscall_return; /* where a system call leaves its own */
	uint8_t register_count;
	uint64_t preserved; /* the registers that a call leaves as they were, and the stack pointer
			     */
	uint8_t from_perf[MAX_REGISTERS]; /* one more than the number of each of perf's, or 0 */
};

/* NULL if stacks of that kind cannot be unwound. */
const struct machine *machine_of_elf(uint16_t elf_machine);

/* The same for a PERF_SAMPLE_REGS_ABI_* under a kernel of some kind. */
const struct machine *machine_of_sample(uint16_t kernel_machine, uint64_t abi);

#if defined(__x86_64__)
#define HOST_MACHINE 62 /* EM_X86_64 */
#elif defined(__aarch64__)
#define HOST_MACHINE 183 /* EM_AARCH64 */
#endif
