// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/frame.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

bool frame_init(struct frame *frame, const struct machine *machine, const struct sample_body *body,
		struct dump_use *use)
{
	uint64_t word = machine->word_size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX, known = 0;
	const uint64_t *value = body->registers;

	for (uint64_t mask = body->register_mask; mask; mask &= mask - 1, value++) {
		unsigned bit = __builtin_ctzll(mask);
		unsigned place = bit < MAX_REGISTERS ? machine->from_perf[bit] : 0;

		if (place) {
			frame->values[place - 1] = *value & word;
			frame->perf_numbers[place - 1] = bit;
			known |= REGISTER_BIT(place - 1);
		}
	}
	frame->machine = machine;
	frame->stack = body->stack;
	frame->stack_size = MIN(body->stack_size, MAX_DUMP_SIZE);
	frame->use = use;
	frame->ran_out = false;
	frame->known = frame->as_sampled = known;
	frame->saved = 0;
	return known & REGISTER_BIT(machine->pc) &&
	       frame_get(frame, machine->sp, &frame->stack_start);
}

void frame_use_the_rest(struct frame *frame)
{
	uint64_t at = frame->values[frame->machine->sp] - frame->stack_start, ignored;

	if (!frame->use)
		return;
	for (unsigned i = 0; i < frame->machine->register_count; i++)
		frame_get(frame, i, &ignored);
	if (frame->use && at < frame->stack_size) {
		memcpy(frame->use->stack + at, frame->stack + at, frame->stack_size - at);
		frame->use->size = frame->stack_size;
	}
}

static bool combine(unsigned atom, uint64_t *a, uint64_t b)
{
	/* clang-format off */
	switch (atom) {
	case DW_OP_plus: *a += b; break;
	case DW_OP_minus: *a -= b; break;
	case DW_OP_mul: *a *= b; break;
	case DW_OP_and: *a &= b; break;
	case DW_OP_or: *a |= b; break;
	case DW_OP_xor: *a ^= b; break;
	case DW_OP_shl: *a <<= b % 64; break;
	case DW_OP_shr: *a >>= b % 64; break;
	case DW_OP_eq: *a = *a == b; break;
	case DW_OP_ne: *a = *a != b; break;
	case DW_OP_ge: *a = (int64_t)*a >= (int64_t)b; break;
	case DW_OP_gt: *a = (int64_t)*a > (int64_t)b; break;
	case DW_OP_le: *a = (int64_t)*a <= (int64_t)b; break;
	case DW_OP_lt: *a = (int64_t)*a < (int64_t)b; break;
	case DW_OP_drop: break;
	default: return false;
	}
	/* clang-format on */
	return true;
}

/* `top` points at the last operand. The stack has spare places at both its ends. */
static bool operate(struct frame *frame, const struct dwarf_step *op, uint64_t cfa, uint64_t **top)
{
	uint64_t *last = *top;

	switch (op->atom) {
	case DW_OP_consts:
		*++*top = op->operand;
		return true;
	case DW_OP_call_frame_cfa:
		*++*top = cfa;
		return true;
	case DW_OP_dup:
		*++*top = *last;
		return true;
	case DW_OP_bregx:
		if (!frame_get(frame, op->base, last = ++*top))
			return false;
		/* fall through */
	case DW_OP_plus_uconst:
		*last += op->operand;
		return true;
	case DW_OP_deref:
		return frame_read(frame, *last, last);
	default:
		return combine(op->atom, --*top, *last);
	}
}

/* There are no jumps, so it takes a step for each operation. */
static bool evaluate(struct frame *frame, const struct rule *rule,
		     const struct rule_location *location, uint64_t cfa, uint64_t *value)
{
	uint64_t operands[MAX_OPERANDS + 3] = {}, *empty = operands + 1, *top = empty;

	if (location->base + location->count > rule->item_count)
		return false;
	for (size_t i = location->base; i < location->base + location->count; i++) {
		if (!operate(frame, &rule->items[i].operation, cfa, &top) || top < empty ||
		    top > empty + MAX_OPERANDS)
			return false;
	}
	*value = *top;
	return top > empty;
}

static inline bool resolve(struct frame *frame, const struct rule *rule,
			   const struct rule_location *location, uint64_t cfa, uint64_t *value)
{
	if (location->kind == LOCATION_AT_CFA) {
		*value = cfa + location->offset;
		return true;
	}
	if (location->kind != LOCATION_REGISTER)
		return location->kind && evaluate(frame, rule, location, cfa, value);
	if (!frame_get(frame, location->base, value))
		return false;
	*value += location->offset;
	return true;
}

static bool is_in_memory(const struct rule_location *location)
{
	return location->kind == LOCATION_AT_CFA || location->kind == LOCATION_AT_EXPRESSION;
}

bool frame_evaluate_cfa(struct frame *frame, const struct rule *rule, uint64_t *cfa)
{
	return resolve(frame, rule, &rule->cfa, 0, cfa);
}

bool frame_apply(struct frame *frame, const struct rule *rule, uint64_t cfa)
{
	const struct machine *machine = frame->machine;
	size_t count = MIN(MIN(rule->location_count, rule->item_count), MAX_REGISTERS);
	uint64_t values[MAX_REGISTERS], resolved = 0, pc, sp = cfa;

	if (!resolve(frame, rule, &rule->return_address, cfa, &pc) ||
	    (is_in_memory(&rule->return_address) && !frame_read(frame, pc, &pc)))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct rule_location *location = &rule->items[i].location;

		resolved |= (uint64_t)resolve(frame, rule, location, cfa, &values[i]) << i;
		if (location->target != machine->sp)
			continue;
		if (!(resolved >> i & 1))
			return false;
		sp = values[i];
		if (is_in_memory(location) && !frame_read(frame, sp, &sp))
			return false;
	}
	if (machine->link != NO_REGISTER)
		frame->known &= ~REGISTER_BIT(machine->link);
	for (size_t i = 0; i < count; i++) {
		const struct rule_location *location = &rule->items[i].location;
		uint8_t target = location->target % MAX_REGISTERS;

		/* An epilogue's rules still name the places of the registers that it has popped. */
		if (!(resolved >> i & 1))
			frame->known &= ~REGISTER_BIT(target);
		else if (location->kind != LOCATION_AT_CFA || values[i] >= frame->stack_start)
			frame_set(frame, target, values[i], is_in_memory(location));
	}
	frame_set(frame, machine->sp, sp, false);
	frame_set(frame, machine->pc, pc, false);
	return true;
}
