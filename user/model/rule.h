/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How to find the caller's registers from one instruction: a row of a binary's CFI, made small. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum rule_kind {
	RULE_NONE,
	RULE_CFI,
	RULE_SIGNAL_FRAME, /* CFI, and the caller was interrupted */
	RULE_OUTERMOST,
	RULE_STUB, /* no CFI, in code that has only pushed `cfa.offset` bytes */
	RULE_GO,   /* CFI that holds only until the function has linked its frame */
	RULE_KINDS,
};

enum location_kind {
	LOCATION_UNKNOWN,
	LOCATION_AT_CFA,   /* in memory, at the canonical frame address plus `offset` */
	LOCATION_REGISTER, /* the register `base`, plus `offset` */
	LOCATION_AT_EXPRESSION,
	LOCATION_EXPRESSION, /* `count` operations, from the item `base` on */
};

struct rule_location {
	uint8_t kind, target, base, count;
	int32_t offset;
};

/* A DW_OP_*. Every literal is DW_OP_consts, and every register DW_OP_bregx. */
struct dwarf_step {
	uint16_t atom, base;
	int32_t operand;
};

union rule_item {
	struct rule_location location;
	struct dwarf_step operation;
};

#define RULE_MAX_ITEMS 128

/* It has no padding, so equal rules have equal bytes. */
struct rule {
	uint16_t kind;
	uint8_t location_count; /* the first items: the registers that are not as they were */
	uint8_t item_count;

	/* If the CFA is a register plus an offset, and all else is saved at an offset from that. */
	uint8_t is_plain;
	uint8_t in_python; /* whose generated callers are trampolines */
	int16_t fp_offset; /* or 0, if the frame pointer is as it was */

	struct rule_location cfa, return_address;
	union rule_item items[];
};

/* Room for any rule. */
union rule_space {
	struct rule rule;
	char bytes[sizeof(struct rule) + RULE_MAX_ITEMS * sizeof(union rule_item)];
};

static inline size_t rule_size(const struct rule *rule)
{
	return sizeof(*rule) + rule->item_count * sizeof(*rule->items);
}
