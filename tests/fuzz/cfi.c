// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* All that becomes of a binary's CFI: its copy, its rules, and a stack unwound by them. */
#include <assert.h>
#include <sys/mman.h>

#include "base/io.h"
#include "elf/cfi.h"
#include "elf/cfi_extract.h"
#include "fuzz.h"
#include "unwind/unwind.h"

/* libdw allocates what the input asks for, and only the rule server's limit bounds that. */
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1:max_allocation_size_mb=32:detect_leaks=0";
}

static const struct rule *find_rule(void *cfi, struct binary *, uint64_t offset)
{
	static union rule_space space;
	uint64_t size = cfi_find_rule(cfi, offset, 64, &space);

	assert(size >= 1 && size <= 64 && space.rule.item_count <= RULE_MAX_ITEMS);
	return &space.rule;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stack_trace trace;
	static struct dump_use use;
	AUTO_CLOSE int fd = memfd_create("input", 0);
	struct binary binary = { 1, .path = "" };
	AUTO(address_space_free) struct address_space space = {};

	assert(!write_all(fd, data, size));

	AUTO_CLOSE int copy = cfi_extract(fd, -1);
	struct cfi *cfi = copy < 0 ? nullptr : cfi_open(copy);

	address_space_insert(&space,
			     &(struct region){ { 0, UINT64_MAX, 0, PROT_EXEC }, 0, &binary });
	for (uint64_t pc = 0; cfi && pc < size; pc += 61) {
		const uint64_t registers[] = { pc, pc, pc, pc, pc, pc, 64, 0, pc };

		dump_use_clear(&use);
		unwind(&(struct unwinder){ HOST_MACHINE, UINT64_MAX, find_rule, cfi },
		       &(struct sample_body){ .abi = 1 + pc % 2,
					      .register_mask = 0x1ff,
					      .registers = registers,
					      .stack = data,
					      .stack_size = MIN(size, 256) },
		       &space, &use, &trace);
	}
	cfi_close(cfi);
	return 0;
}
