/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The registers of one frame, and the stack dump that they are restored from. */
#pragma once

#include <string.h>

#include "model/machine.h"
#include "model/rule.h"
#include "model/sample.h"

#define MAX_DUMP_SIZE 65536
#define REGISTER_BIT(number) (1ULL << (number))

/* What unwinding has read of a dump. Zero it once, and call dump_use_clear() after each use. */
struct dump_use {
	uint8_t stack[MAX_DUMP_SIZE]; /* those words, among zeros */
	size_t size;		      /* as far as they reach */
	uint64_t registers;	      /* by perf's numbers */
};

struct frame {
	const struct machine *machine;
	const uint8_t *stack;
	uint64_t stack_start, stack_size;
	struct dump_use *use; /* or NULL */
	bool ran_out;	      /* a word past the end of the dump was wanted */

	/* A register that is `saved` has its address as its value, and is read only when needed. */
	uint64_t values[MAX_REGISTERS];
	uint64_t known, saved, as_sampled;
	uint8_t perf_numbers[MAX_REGISTERS];
};

static inline void dump_use_clear(struct dump_use *use)
{
	memset(use->stack, 0, TAKE(use->size, 0));
	use->registers = 0;
}

/* How long a pruned dump must be. perf does not read a dump's last word. */
static inline size_t dump_use_size(const struct dump_use *use, const struct sample_body *body)
{
	return MIN(use->size + 2 * sizeof(uint64_t), body->stack_size);
}

/* The innermost frame. False if the sample lacks the registers. */
bool frame_init(struct frame *frame, const struct machine *machine, const struct sample_body *body,
		struct dump_use *use);

static inline bool frame_read(struct frame *frame, uint64_t address, uint64_t *value)
{
	uint64_t at = address - frame->stack_start, size = frame->machine->word_size;
	uint32_t half;

	if (at >= frame->stack_size || frame->stack_size - at < size) {
		frame->ran_out = address >= frame->stack_start;
		return false;
	}
	if (size == sizeof(*value))
		memcpy(value, frame->stack + at, sizeof(*value));
	else
		*value = *(uint32_t *)memcpy(&half, frame->stack + at, sizeof(half));
	if (frame->use) {
		if (size == sizeof(*value))
			memcpy(frame->use->stack + at, value, sizeof(*value));
		else
			memcpy(frame->use->stack + at, value, sizeof(half));
		frame->use->size = MAX(frame->use->size, at + size);
	}
	return true;
}

static inline void frame_set(struct frame *frame, uint8_t number, uint64_t value, bool is_address)
{
	frame->values[number] = value;
	frame->known |= REGISTER_BIT(number);
	frame->as_sampled &= ~REGISTER_BIT(number);
	frame->saved = (frame->saved & ~REGISTER_BIT(number)) | (uint64_t)is_address << number;
}

static inline bool frame_get(struct frame *frame, unsigned number, uint64_t *value)
{
	if (number >= MAX_REGISTERS || !(frame->known & REGISTER_BIT(number)))
		return false;
	if (frame->saved & REGISTER_BIT(number))
		return frame_read(frame, frame->values[number], value);
	if (frame->use && frame->as_sampled & REGISTER_BIT(number))
		frame->use->registers |= REGISTER_BIT(frame->perf_numbers[number]);
	*value = frame->values[number];
	return true;
}

/* Counts as read all that an unwinder could read from here on. */
void frame_use_the_rest(struct frame *frame);

bool frame_evaluate_cfa(struct frame *frame, const struct rule *rule, uint64_t *cfa);

static inline bool frame_find_cfa(struct frame *frame, const struct rule *rule, uint64_t *cfa)
{
	if (!rule->is_plain)
		return frame_evaluate_cfa(frame, rule, cfa);
	if (!frame_get(frame, rule->cfa.base, cfa))
		return false;
	*cfa += rule->cfa.offset;
	return true;
}

/* Makes it the frame of the caller. On failure, its stack pointer stays as it was. */
bool frame_apply(struct frame *frame, const struct rule *rule, uint64_t cfa);

/* The same for a plain rule. It forgets all but the three registers that most stacks need. */
static inline bool frame_apply_quickly(struct frame *frame, const struct rule *rule, uint64_t cfa)
{
	const struct machine *machine = frame->machine;
	uint64_t pc;

	if (!frame_read(frame, cfa + rule->return_address.offset, &pc))
		return false;
	frame->known &= REGISTER_BIT(machine->fp);
	if (rule->fp_offset && cfa + rule->fp_offset >= frame->stack_start)
		frame_set(frame, machine->fp, cfa + rule->fp_offset, true);
	frame_set(frame, machine->sp, cfa, false);
	frame_set(frame, machine->pc, pc, false);
	return true;
}
