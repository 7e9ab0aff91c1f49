/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns a sample's call chain, or its stack dump, into locations. */
#pragma once

#include "profile/history.h"
#include "symbols/file_rules.h"
#include "unwind/unwind.h"

/* A zeroed one may be freed. */
struct chain {
	struct stack *stack; /* of the last sample */
	size_t depth;

	struct history *history;
	struct file_rules rules;
	struct unwinder unwinder;
	struct stack_trace trace;
};

/* `architecture` is the recording's, as uname gives it. */
void chain_init(struct chain *chain, struct history *history, struct finder *finder,
		const char *architecture);
void chain_free(struct chain *chain);

/* `was_unwound`: its callers in user space point into their calls already. */
void chain_locate(struct chain *chain, const struct sample *sample, const struct sample_body *body,
		  const struct process *process, bool was_unwound);
