// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/machine.h"

#include <elf.h>
#include <linux/perf_event.h>

#include "base/util.h"

/* perf's order on x86 is ax bx cx dx si di bp sp ip, seven others, and r8 to r15. */
/* clang-format off */
static const struct machine machines[] = {
	{ EM_X86_64, .word_size = 8, .sp = 7, .fp = 6, .pc = 16, .link = NO_REGISTER,
	  .syscall_return = 2, .register_count = 17, .preserved = 0xf0c8,
	  .from_perf = { 1, 4, 3, 2, 5, 6, 7, 8, 17, [16] = 9, 10, 11, 12, 13, 14, 15, 16 } },
	{ EM_386, .word_size = 4, .sp = 4, .fp = 5, .pc = 8, .link = NO_REGISTER,
	  .syscall_return = NO_REGISTER, .register_count = 9, .preserved = 0xf8,
	  .from_perf = { 1, 4, 2, 3, 7, 8, 6, 5, 9 } },
	{ EM_AARCH64, .word_size = 8, .sp = 31, .fp = 29, .pc = 32, .link = 30,
	  .syscall_return = NO_REGISTER, .register_count = 33, .preserved = 0xfff80000,
	  .from_perf = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
			 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33 } },
};
/* clang-format on */

const struct machine *machine_of_elf(uint16_t elf_machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i].elf_machine == elf_machine)
			return &machines[i];
	}
	return nullptr;
}

const struct machine *machine_of_sample(uint16_t kernel_machine, uint64_t abi)
{
	if (abi == PERF_SAMPLE_REGS_ABI_64)
		return machine_of_elf(kernel_machine);
	return kernel_machine == EM_X86_64 || kernel_machine == EM_386 ? machine_of_elf(EM_386)
								       : nullptr;
}
