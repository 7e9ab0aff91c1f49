// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/unwind.h"

#include <elf.h>
#include <sys/mman.h>

/* A frame pointer that leads further than this is on another stack, or is none. */
#define LARGEST_FRAME (8 * MIB)
/* So many frames that follow from a guess, with no fault, confirm it. */
#define CONFIRMING_FRAMES 8
#define FETCHED_AHEAD (16 * KIB)
#define ARM64_SIGNAL_REGISTERS 312 /* where they start, in the kernel's frame */

struct walk {
	const struct unwinder *unwinder;
	const struct sample_body *body;
	const struct address_space *space;
	struct stack_trace *trace;
	struct frame frame;
	const struct region *region, *callee_region;
	uint64_t first_fp;
	bool interrupted; /* the frame is not at a call */
	bool called_python;
	bool by_pointer; /* a frame pointer led to it */
	bool may_forget, may_guess, guessed;

	/* The frames up to the last that had no rule. Those after it stand only if they end well.
	 */
	size_t sure_count;
	const struct region *sure_region;
};

static const struct rule no_rule = { RULE_NONE };

uint64_t unwind_code_mask(uint16_t kernel_machine, bool host [[maybe_unused]])
{
#ifdef __aarch64__
	/* xpaclri, which does nothing on a CPU that signs nothing. */
	register uint64_t address __asm__("x30") = UINT64_MAX >> 9;

	__asm__("hint #7" : "+r"(address));
	if (host)
		return address;
#endif
	return kernel_machine == EM_AARCH64 ? UINT64_MAX >> 16 : UINT64_MAX;
}

static bool is_lost(const struct region *region)
{
	return !region->binary && !strcmp(region->mapping.path, LOST_NAME);
}

static bool enter_region(struct walk *walk, uint64_t address)
{
	const struct region *region = walk->callee_region = walk->region;

	if (region && address >= region->mapping.start && address < region->mapping.end)
		return true;
	region = address_space_find(walk->space, address, address + 1);
	if (!region || !(region->mapping.prot & PROT_EXEC) ||
	    (walk->trace->count && is_lost(region)))
		return false;
	walk->region = region;
	return true;
}

/* Adds a frame and returns its rule, or NULL to wait. */
static const struct rule *add_frame(struct walk *walk, uint64_t address)
{
	struct stack_trace *trace = walk->trace;
	const struct region *region = trace->region = walk->region;

	trace->frames[trace->count++] = address;
	trace->offset = address - region->mapping.start + region->mapping.offset;
	if (!region->binary)
		return &no_rule;
	return walk->unwinder->find_rule(walk->unwinder->context, region->binary, trace->offset);
}

/* On arm64 a frame record may lie anywhere in its frame, and so does not give the stack pointer. */
static bool find_cfa(struct walk *walk, const struct rule *rule, uint64_t *cfa)
{
	struct frame *frame = &walk->frame;
	const struct machine *machine = frame->machine;

	if (!walk->by_pointer || machine->link == NO_REGISTER || rule->cfa.base == machine->fp)
		return frame_find_cfa(frame, rule, cfa);
	for (size_t i = 0; i < MIN(rule->location_count, rule->item_count); i++) {
		const struct rule_location *saved = &rule->items[i].location;

		if (saved->target == machine->fp && saved->kind == LOCATION_AT_CFA &&
		    frame_get(frame, machine->fp, cfa)) {
			*cfa -= saved->offset;
			return true;
		}
	}
	return false;
}

static inline bool step_by_rule(struct walk *walk, const struct rule *rule)
{
	struct frame *frame = &walk->frame;
	uint64_t sp = frame->values[frame->machine->sp], cfa;
	bool is_signal_frame = rule->kind == RULE_SIGNAL_FRAME;

	/* Every call takes room, but for the last one where there is a link register. */
	if (!find_cfa(walk, rule, &cfa) || (!is_signal_frame && cfa < sp + !walk->interrupted) ||
	    !(walk->may_forget && rule->is_plain ? frame_apply_quickly(frame, rule, cfa)
						 : frame_apply(frame, rule, cfa)))
		return false;
	walk->interrupted = is_signal_frame;
	walk->by_pointer = false;
	return true;
}

static bool step_out_of_stub(struct walk *walk, int32_t pushed)
{
	const struct machine *machine = walk->frame.machine;
	struct rule rule = { RULE_CFI, .cfa = { LOCATION_REGISTER, .base = machine->sp },
			     .return_address = { LOCATION_REGISTER, .base = machine->link } };

	if (machine->link == NO_REGISTER) {
		rule.cfa.offset = (int32_t)((uint32_t)pushed + machine->word_size);
		rule.return_address =
			(struct rule_location){ LOCATION_AT_CFA, .offset = -machine->word_size };
	}
	return step_by_rule(walk, &rule);
}

static bool is_vdso(const struct region *region)
{
	return region && !region->mapping.has_file && !strcmp(region->mapping.path, VDSO_NAME);
}

/* The vdso calls nothing outside itself, so a return into it is one from a signal handler. */
static bool is_arm64_signal_return(const struct walk *walk)
{
	return walk->frame.machine->elf_machine == EM_AARCH64 && !walk->interrupted &&
	       walk->region != walk->callee_region && is_vdso(walk->region);
}

/* That code has no CFI. The kernel puts a frame record above the registers. */
static bool step_out_of_arm64_signal(struct walk *walk)
{
	struct frame *frame = &walk->frame;
	uint64_t saved = frame->values[frame->machine->sp] + ARM64_SIGNAL_REGISTERS;
	uint64_t values[MAX_REGISTERS];

	for (uint8_t i = 0; i < MAX_REGISTERS; i++) {
		if (walk->by_pointer || !frame_read(frame, saved + i * sizeof(*values), &values[i]))
			return false;
	}
	for (uint8_t i = 0; i < MAX_REGISTERS; i++)
		frame_set(frame, i, values[i], false);
	walk->trace->frames[walk->trace->count - 1]++;
	walk->interrupted = true;
	return true;
}

static bool step_by_pointer(struct walk *walk)
{
	struct frame *frame = &walk->frame;
	const struct machine *machine = frame->machine;
	uint64_t sp = frame->values[machine->sp], word = machine->word_size, fp, pc;

	walk->sure_count = walk->trace->count;
	walk->sure_region = walk->region;
	/* Go on arm64 keeps the record just below its stack pointer. */
	if (!frame_get(frame, machine->fp, &fp) || fp % word ||
	    fp + word * (machine->link != NO_REGISTER) - sp > LARGEST_FRAME ||
	    !frame_read(frame, fp + word, &pc))
		return false;
	frame->known = 0;
	frame_set(frame, machine->fp, fp, true);
	frame_set(frame, machine->sp, fp + 2 * word, false);
	frame_set(frame, machine->pc, pc, false);
	walk->interrupted = false;
	walk->by_pointer = true;
	return true;
}

/* Go switches stacks with no word in its CFI, so a frame that has been linked goes by its link. */
static bool go_frame_is_linked(struct walk *walk, const struct rule *rule)
{
	struct frame *frame = &walk->frame;
	const struct machine *machine = frame->machine;
	uint64_t cfa, fp;

	if (!walk->interrupted || !frame_find_cfa(frame, rule, &cfa))
		return true;
	if (machine->link != NO_REGISTER)
		return cfa != frame->stack_start;
	return frame_get(frame, machine->fp, &fp) && fp + 2ULL * machine->word_size == cfa;
}

/* The wrappers of clone() end their CFI before the system call, and push nothing. */
static bool is_at_system_call(const struct frame *frame)
{
	const struct machine *machine = frame->machine;

	return machine->syscall_return != NO_REGISTER &&
	       frame->as_sampled & REGISTER_BIT(machine->syscall_return) &&
	       frame->values[machine->syscall_return] == frame->values[machine->pc];
}

/* Python 3.12 calls each function through code that only makes room for one word, and calls on. */
static bool is_python_trampoline(struct walk *walk)
{
	struct frame *frame = &walk->frame;
	const struct machine *machine = frame->machine;
	const struct mapping *python = &walk->callee_region->mapping;
	uint64_t sp = frame->values[machine->sp], fp, caller;

	return machine->elf_machine == EM_X86_64 && !walk->region->mapping.has_file &&
	       frame_read(frame, sp + machine->word_size, &caller) &&
	       caller - python->start < python->end - python->start &&
	       !(frame_get(frame, machine->fp, &fp) && fp == sp);
}

static bool step(struct walk *walk, const struct rule *rule)
{
	if (TAKE(walk->called_python, rule->in_python) && is_python_trampoline(walk))
		return step_out_of_stub(walk, walk->frame.machine->word_size);
	if (is_arm64_signal_return(walk))
		return step_out_of_arm64_signal(walk);
	if (rule->kind == RULE_CFI || rule->kind == RULE_SIGNAL_FRAME)
		return step_by_rule(walk, rule);
	if (rule->kind == RULE_GO)
		return go_frame_is_linked(walk, rule) ? step_by_pointer(walk)
						      : step_by_rule(walk, rule);
	if (!walk->interrupted || !walk->may_guess ||
	    (rule->kind != RULE_STUB && !is_at_system_call(&walk->frame)))
		return step_by_pointer(walk);
	walk->guessed = true;
	return step_out_of_stub(walk, rule->cfa.offset);
}

static bool keeps_frame_pointer(const struct machine *machine, const struct rule *rule)
{
	return rule->kind == RULE_CFI
		       ? rule->cfa.kind == LOCATION_REGISTER && rule->cfa.base == machine->fp &&
				 rule->cfa.offset == 2 * machine->word_size
		       : rule->kind == RULE_NONE || rule->kind == RULE_GO;
}

/* The rest of the kernel's own walk, from a frame pointer that it has passed. */
static struct words_view kernels_walk_from(struct walk *walk, uint64_t fp)
{
	struct words_view chain = walk->body->chain, user = chain_split(&chain);
	uint64_t link = walk->first_fp;

	for (size_t i = 1; i < user.count; i++) {
		if (link == fp)
			return (struct words_view){ user.values + i, user.count - i };
		if (!frame_read(&walk->frame, link, &link))
			break;
	}
	return (struct words_view){};
}

/* That walk reaches past the dump, and onto other stacks. It holds while frames are linked. */
static enum stack_ending go_on_with_kernel(struct walk *walk, const struct rule *rule, uint64_t fp,
					   enum stack_ending ending)
{
	struct words_view rest = kernels_walk_from(walk, fp);

	for (size_t i = 0; i < rest.count && walk->trace->count < MAX_FRAMES; i++) {
		uint64_t address = (rest.values[i] & walk->unwinder->code_mask) - 1;

		if (!keeps_frame_pointer(walk->frame.machine, rule) || !enter_region(walk, address))
			break;
		if (!(rule = add_frame(walk, address)))
			return STACK_WAITING;
		if (rule->kind == RULE_OUTERMOST)
			return STACK_WHOLE;
		/* Short of its limit, the kernel stops at the outermost frame's null pointer. */
		bool is_last =
			i + 1 == rest.count && walk->body->chain.count < PERF_MAX_STACK_DEPTH;

		ending = is_last && rule->kind != RULE_CFI && walk->region->mapping.has_file
				 ? STACK_WHOLE
				 : STACK_TOO_DEEP;
	}
	return ending;
}

static enum stack_ending judge_failure(struct walk *walk, const struct rule *rule)
{
	struct frame *frame = &walk->frame;
	bool is_cut = frame->ran_out ||
		      frame->values[frame->machine->sp] - frame->stack_start > frame->stack_size;
	bool has_no_rule = walk->sure_count == walk->trace->count;
	bool is_linked = walk->by_pointer || !has_no_rule || rule->kind == RULE_GO ||
			 !walk->region->mapping.has_file;
	enum stack_ending ending = is_cut && is_linked ? STACK_TOO_DEEP : STACK_NO_RULES;
	uint64_t fp;

	if (!is_linked || !frame_get(frame, frame->machine->fp, &fp))
		return ending;
	/* The ABI marks the outermost frame so. */
	if (!fp && has_no_rule && walk->by_pointer)
		return STACK_WHOLE;
	return go_on_with_kernel(walk, rule, fp, ending);
}

static enum stack_ending walk_frames(struct walk *walk)
{
	struct frame *frame = &walk->frame;
	struct stack_trace *trace = walk->trace;

	while (trace->count < MAX_FRAMES) {
		uint64_t pc = frame->values[frame->machine->pc] & walk->unwinder->code_mask;

		if (!enter_region(walk, pc - !walk->interrupted))
			return STACK_NO_RULES;

		const struct rule *rule = add_frame(walk, pc - !walk->interrupted);

		if (!rule)
			return STACK_WAITING;
		if (rule->kind == RULE_OUTERMOST)
			return STACK_WHOLE;
		/* A handler returns to the first instruction of its trampoline. */
		if (rule->kind == RULE_SIGNAL_FRAME)
			trace->frames[trace->count - 1] = pc;
		frame->ran_out = false;
		if (!step(walk, rule))
			return judge_failure(walk, rule);
	}
	return STACK_TOO_DEEP;
}

static void walk_stack(struct walk *walk, const struct machine *machine, struct dump_use *use)
{
	struct stack_trace *trace = walk->trace;
	struct frame *frame = &walk->frame;
	uint64_t pc;

	trace->count = walk->sure_count = 0;
	trace->region = walk->region = nullptr;
	trace->ending = STACK_NO_USER_PART;
	if (!frame_init(frame, machine, walk->body, use) || !frame_get(frame, machine->pc, &pc))
		return;
	walk->first_fp = frame->known & REGISTER_BIT(machine->fp) ? frame->values[machine->fp] : 0;
	walk->interrupted = true;
	walk->by_pointer = walk->called_python = false;
	trace->ending = walk_frames(walk);
	/* During an exec, the registers are still those of the program before. */
	if (!frame->stack_size && trace->ending != STACK_WHOLE && trace->ending != STACK_WAITING)
		trace->ending = STACK_NO_USER_PART;
	else if (!trace->count)
		trace->frames[trace->count++] = pc;
	if (trace->ending == STACK_NO_RULES)
		frame_use_the_rest(frame);
	if (trace->ending == STACK_NO_RULES && walk->sure_count) {
		trace->count = walk->sure_count;
		trace->region = walk->sure_region;
	}
}

void unwind(const struct unwinder *unwinder, const struct sample_body *body,
	    const struct address_space *space, struct dump_use *use, struct stack_trace *trace)
{
	const struct machine *machine = machine_of_sample(unwinder->kernel_machine, body->abi);
	struct walk walk;

	trace->count = 0;
	trace->region = nullptr;
	trace->ending = body->abi ? STACK_NO_RULES : STACK_NO_USER_PART;
	if (!body->abi || !machine)
		return;
	/* Each frame's place follows from the last, so their cache misses would not overlap. */
	prefetch(body->stack, MIN(body->stack_size, FETCHED_AHEAD));
	walk.unwinder = unwinder;
	walk.body = body;
	walk.space = space;
	walk.trace = trace;
	walk.may_forget = walk.may_guess = true;
	walk.guessed = false;
	walk_stack(&walk, machine, use);
	walk.may_forget = false;
	if (trace->ending == STACK_NO_RULES)
		walk_stack(&walk, machine, use);
	walk.may_guess = false;
	if (walk.guessed && (trace->ending == STACK_NO_RULES ||
			     (trace->ending == STACK_TOO_DEEP && trace->count < CONFIRMING_FRAMES)))
		walk_stack(&walk, machine, use);
}
