// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/chain.h"

#include <elf.h>

#include "perfdata/format.h"

#define MAX_DEPTH (RECORD_MAX_SIZE / sizeof(uint64_t) + MAX_FRAMES + 1)

void chain_init(struct chain *chain, struct history *history, struct finder *finder,
		const char *architecture)
{
	uint16_t machine = !*architecture		      ? HOST_MACHINE
			   : !strcmp(architecture, "x86_64")  ? EM_X86_64
			   : !strcmp(architecture, "aarch64") ? EM_AARCH64
			   : !strcmp(architecture, "i686")    ? EM_386
							      : EM_NONE;

	chain->stack = must(malloc(sizeof(struct stack) + MAX_DEPTH * sizeof(uint32_t)));
	chain->history = history;
	chain->rules.finder = finder;
	chain->unwinder = (struct unwinder){ machine, unwind_code_mask(machine, false),
					     file_rules_find, &chain->rules };
}

void chain_free(struct chain *chain)
{
	free(chain->stack);
	file_rules_free(&chain->rules);
}

/* Where the frames of a run are. */
struct context {
	const struct process *process;
	const struct region *region; /* of the last */
	bool in_kernel;
};

static struct context enter(const struct chain *chain, const struct process *process,
			    bool in_kernel)
{
	return (struct context){ in_kernel ? processes_find(&chain->history->processes, KERNEL_PID)
					   : process,
				 nullptr, in_kernel };
}

static void add(struct chain *chain, struct context *context, uint64_t address)
{
	const struct region *last = context->region;

	if (context->process &&
	    (!last || address < last->mapping.start || address >= last->mapping.end))
		context->region =
			address_space_find(&context->process->space, address, address + 1);
	chain->stack->locations[chain->depth++] = modules_locate(
		chain->history->modules, context->process ? context->process->pid : 0,
		context->region, address, context->in_kernel);
}

/* The first address after a mark was interrupted, and each of the others follows a call. */
static void add_walked(struct chain *chain, struct words_view walked, const struct process *process,
		       bool was_unwound)
{
	struct context context = enter(chain, process, false);
	bool is_first = true, is_known = true;

	for (const uint64_t *at = walked.values; at < walked.values + walked.count; at++) {
		if (*at >= (uint64_t)PERF_CONTEXT_MAX) {
			context = enter(chain, process, *at == (uint64_t)PERF_CONTEXT_KERNEL);
			is_known = context.in_kernel || *at == (uint64_t)PERF_CONTEXT_USER;
			is_first = true;
		} else if (is_known) {
			bool is_exact =
				TAKE(is_first, false) || (was_unwound && !context.in_kernel);

			add(chain, &context, *at - !is_exact);
		}
	}
}

void chain_locate(struct chain *chain, const struct sample *sample, const struct sample_body *body,
		  const struct process *process, bool was_unwound)
{
	static const struct address_space none;
	struct context context = enter(chain, process, sample->in_kernel);
	struct words_view walked = body->chain, kernels = walked;

	chain_split(&kernels);
	chain->depth = 0;
	if (sample->in_kernel && kernels.count < 2)
		add(chain, &context, sample->address);
	add_walked(chain, body->stack_end > body->stack_at ? kernels : walked, process,
		   was_unwound);
	if (body->stack_end > body->stack_at) {
		struct context user = enter(chain, process, false);

		unwind(&chain->unwinder, body, process ? &process->space : &none, nullptr,
		       &chain->trace);
		for (size_t i = 0; i < chain->trace.count; i++)
			add(chain, &user, chain->trace.frames[i]);
	}
	if (!chain->depth)
		add(chain, &context, sample->address);
}
