/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns a sample's registers and stack dump into its callers. It needs no process and no file. */
#pragma once

#include "model/address_space.h"
#include "unwind/frame.h"

#define MAX_FRAMES 4096

enum stack_ending {
	STACK_WHOLE,
	STACK_TOO_DEEP, /* it goes on past the dump, or past MAX_FRAMES */
	STACK_NO_RULES,
	STACK_NO_USER_PART,
	STACK_WAITING, /* for a rule */
};

struct unwinder {
	uint16_t kernel_machine;
	uint64_t code_mask; /* takes a signature off a return address */

	/* The rule for an offset in a binary, which must last for the unwinding; NULL to wait. */
	const struct rule *(*find_rule)(void *context, struct binary *binary, uint64_t offset);
	void *context;
};

struct stack_trace {
	enum stack_ending ending;
	const struct region *region; /* of the last frame, or NULL */
	uint64_t offset;	     /* of that frame, in its binary */

	/* Innermost first. Each but those that were interrupted is an address inside its call. */
	size_t count;
	uint64_t frames[MAX_FRAMES];
};

/* The mask of this machine, or with `host` false one that suits most of that kind. */
uint64_t unwind_code_mask(uint16_t kernel_machine, bool host);

/* `use` may be NULL. */
void unwind(const struct unwinder *unwinder, const struct sample_body *body,
	    const struct address_space *space, struct dump_use *use, struct stack_trace *trace);
