// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/cfi_row.h"

#include <dwarf.h>

#include "base/util.h"

static bool fits(uint64_t operand)
{
	return (int64_t)operand == (int32_t)operand;
}

static bool convert_operation(const Dwarf_Op *op, struct dwarf_step *to)
{
	uint64_t atom = op->atom, base = 0, operand = op->number;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
		operand = TAKE(atom, DW_OP_consts) - DW_OP_lit0;
	} else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
		atom = DW_OP_consts;
	} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
		base = TAKE(atom, DW_OP_bregx) - DW_OP_breg0;
	} else if (atom == DW_OP_bregx) {
		base = TAKE(operand, op->number2);
	} else if (atom != DW_OP_plus_uconst && atom != DW_OP_pick) {
		operand = 0;
	}
	*to = (struct dwarf_step){ atom, base, (int32_t)operand };
	return base < MAX_REGISTERS && fits(operand);
}

static struct rule_location add_expression(struct rule *rule, enum location_kind kind,
					   const Dwarf_Op *ops, size_t count)
{
	struct rule_location location = { kind, .base = rule->item_count, .count = count };

	if (count + rule->item_count > RULE_MAX_ITEMS)
		return (struct rule_location){ LOCATION_UNKNOWN };
	for (size_t i = 0; i < count; i++) {
		if (!convert_operation(&ops[i], &rule->items[rule->item_count++].operation))
			location.kind = LOCATION_UNKNOWN;
	}
	return location;
}

static struct rule_location convert_cfa(struct rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return (struct rule_location){ LOCATION_UNKNOWN };
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < MAX_REGISTERS &&
	    fits(ops->number2))
		return (struct rule_location){ LOCATION_REGISTER, .base = ops->number,
					       .offset = (int32_t)ops->number2 };
	return add_expression(rule, LOCATION_EXPRESSION, ops, count);
}

/* What libdw says of one register. With no operations, `ops` is NULL unless it is undefined. */
struct column {
	Dwarf_Op room[3], *ops;
	size_t count;
};

static struct rule_location convert_column(struct rule *rule, const struct column *column)
{
	const Dwarf_Op *ops = column->ops;
	bool is_value = ops[column->count - 1].atom == DW_OP_stack_value;
	uint64_t offset = column->count == 2 ? ops[1].number : 0;

	if (ops == column->room && ops->atom == DW_OP_regx && ops->number < MAX_REGISTERS)
		return (struct rule_location){ LOCATION_REGISTER, .base = ops->number };
	if (ops == column->room && ops->atom == DW_OP_call_frame_cfa && !is_value && fits(offset))
		return (struct rule_location){ LOCATION_AT_CFA, .offset = (int32_t)offset };
	return add_expression(rule, is_value ? LOCATION_EXPRESSION : LOCATION_AT_EXPRESSION, ops,
			      column->count - is_value);
}

static void read_column(Dwarf_Frame *frame, int number, struct column *column)
{
	if (dwarf_frame_register(frame, number, column->room, &column->ops, &column->count))
		*column = (struct column){};
}

/* The stack pointer becomes the CFA unless a rule says otherwise, which libdw states as one. */
static bool is_changed(const struct column *column, bool is_sp)
{
	return column->count && !(is_sp && column->ops == column->room && column->count == 2 &&
				  column->ops[1].atom == DW_OP_stack_value);
}

static void note_if_plain(const struct machine *machine, struct rule *rule)
{
	rule->is_plain =
		rule->cfa.kind == LOCATION_REGISTER && rule->return_address.kind == LOCATION_AT_CFA;
	for (size_t i = 0; i < rule->location_count; i++) {
		const struct rule_location *saved = &rule->items[i].location;

		if (saved->kind != LOCATION_AT_CFA || saved->target == machine->sp ||
		    !saved->offset || saved->offset != (int16_t)saved->offset)
			rule->is_plain = false;
		if (saved->target == machine->fp)
			rule->fp_offset = (int16_t)saved->offset;
	}
}

/* libdw has the wrong registers as preserved on x86-64, so an undefined one counts as that too. */
void cfi_row_convert(const struct machine *machine, Dwarf_Frame *frame, struct rule *rule)
{
	struct column columns[MAX_REGISTERS], returns;
	uint8_t changed[MAX_REGISTERS], count = 0;
	bool is_signal_frame;
	int return_column = dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame);

	if (return_column < 0 || return_column >= MAX_REGISTERS)
		return;
	read_column(frame, return_column, &returns);
	if (!returns.count && returns.ops) {
		rule->kind = RULE_OUTERMOST;
		return;
	}
	for (int i = 0; i < machine->register_count; i++) {
		if (!is_signal_frame && !(machine->preserved >> i & 1))
			continue;
		read_column(frame, i, &columns[i]);
		if (i != return_column && i != machine->pc &&
		    is_changed(&columns[i], i == machine->sp))
			changed[count++] = i;
	}
	rule->kind = is_signal_frame ? RULE_SIGNAL_FRAME : RULE_CFI;
	rule->item_count = rule->location_count = count;
	rule->cfa = convert_cfa(rule, frame);
	if (returns.count)
		rule->return_address = convert_column(rule, &returns);
	else if (return_column != machine->pc)
		rule->return_address =
			(struct rule_location){ LOCATION_REGISTER, .base = return_column };
	for (size_t i = 0; i < count; i++) {
		struct rule_location location = convert_column(rule, &columns[changed[i]]);

		location.target = changed[i];
		rule->items[i].location = location;
	}
	note_if_plain(machine, rule);
}
