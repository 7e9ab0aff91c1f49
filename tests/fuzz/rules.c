// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The unwinder, with rules from a server that has been taken over. */
#include <elf.h>
#include <sys/mman.h>

#include "fuzz.h"
#include "unwind/unwind.h"

#define REGISTERS_SIZE (MAX_REGISTERS * sizeof(uint64_t))

struct input {
	const uint8_t *data;
	size_t size;
	struct rule *rule; /* no longer than it says, so that a read past it shows */
};

static const struct rule *find_rule(void *context, struct binary *, uint64_t offset)
{
	struct input *input = context;
	size_t at = offset % input->size;
	union rule_space space = { .bytes = {} };

	memcpy(&space, input->data + at, MIN(input->size - at, sizeof(space)));
	space.rule.item_count %= RULE_MAX_ITEMS;
	space.rule.kind %= RULE_KINDS;
	free(TAKE(input->rule, must(malloc(rule_size(&space.rule)))));
	return memcpy(input->rule, &space, rule_size(&space.rule));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stack_trace trace;
	static struct dump_use use;
	struct input input = { data, size };
	struct binary binary = { 1, .path = "" };
	AUTO(address_space_free) struct address_space space = {};
	uint64_t registers[MAX_REGISTERS] = {};

	if (!size)
		return 0;
	memcpy(registers, data, MIN(size, REGISTERS_SIZE));
	address_space_insert(&space,
			     &(struct region){ { 0, UINT64_MAX, 0, PROT_EXEC }, 0, &binary });
	dump_use_clear(&use);
	unwind(&(struct unwinder){ size % 3 ? EM_X86_64 : EM_AARCH64, UINT64_MAX, find_rule,
				   &input },
	       &(struct sample_body){ .abi = 1 + !!(size % 5),
				      .register_mask = (1ULL << MAX_REGISTERS) - 1,
				      .chain = { registers, MAX_REGISTERS },
				      .registers = registers,
				      .stack = data,
				      .stack_size = size },
	       &space, &use, &trace);
	free(input.rule);
	return 0;
}
