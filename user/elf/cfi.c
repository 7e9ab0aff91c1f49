// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"
#include "elf/elf.h"
#include "elf/sections.h"
#include "model/machine.h"

/* The dynamic loader's entry has no CFI. Nor have the compiler's stubs that come first in .text. */
#define ENTRY_SIZE 0x60
#define START_STUBS_SIZE 0xb9
#define START_SIZE 0x30
#define PLT_ENTRY_SIZE 16

struct stubs {
	uint64_t start, size;
	bool is_lazy_plt;
};

struct cfi {
	void *image;
	size_t size;
	struct elf_view view;
	const struct machine *machine;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	GElf_Phdr *loads; /* grown by APPEND */
	size_t load_count;
	struct stubs stubs[16];
	size_t stub_count;
	bool is_go;
};

static void note_section(struct cfi *cfi, const struct section *section)
{
	const GElf_Shdr *header = &section->header;
	struct stubs stubs = { header->sh_addr, header->sh_size, !strcmp(section->name, ".plt") };
	uint64_t entry = cfi->view.header.e_entry;

	if (text_ends_with(section->name, "debug_frame") && !cfi->dwarf)
		cfi->dwarf = dwarf_begin_elf(cfi->view.elf, DWARF_C_READ, NULL);
	if (!strcmp(section->name, ".text"))
		stubs = (struct stubs){ entry ? entry + START_SIZE : stubs.start,
					START_STUBS_SIZE };
	if (!strcmp(section->name, ".gopclntab"))
		cfi->is_go = true;
	else if (header->sh_type == SHT_NOBITS && cfi->stub_count < ARRAY_SIZE(cfi->stubs))
		cfi->stubs[cfi->stub_count++] = stubs;
}

struct cfi *cfi_open(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	/* libelf changes a section's header when it decompresses the section. */
	void *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	GElf_Phdr load;

	if (image == MAP_FAILED)
		return NULL;

	struct cfi *cfi = NEW(struct cfi);

	*cfi = (struct cfi){ image, size, .view = { -1, elf_memory(image, size) } };
	if (!gelf_getehdr(cfi->view.elf, &cfi->view.header) ||
	    !(cfi->machine = machine_of_elf(cfi->view.header.e_machine))) {
		cfi_close(cfi);
		return NULL;
	}
	for (int i = 0; i < ELF_MAX_LOADS && gelf_getphdr(cfi->view.elf, i, &load); i++) {
		if (load.p_flags & PF_X)
			*APPEND(cfi->loads, cfi->load_count) = load;
	}
	FOR_EACH_SECTION(section, &cfi->view)
		note_section(cfi, &section);
	cfi->eh_frame = dwarf_getcfi_elf(cfi->view.elf);
	cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
	return cfi;
}

void cfi_close(struct cfi *cfi)
{
	if (!cfi)
		return;
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_view_close(&cfi->view);
	munmap(cfi->image, cfi->size);
	free(cfi->loads);
	free(cfi);
}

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

static struct location add_expression(struct rule *rule, enum location_kind kind,
				      const Dwarf_Op *ops, size_t count)
{
	struct location location = { kind, .base = rule->item_count, .count = count };

	if (count > RULE_MAX_ITEMS - rule->item_count)
		return (struct location){ LOCATION_UNKNOWN };
	for (size_t i = 0; i < count; i++) {
		if (!convert_operation(&ops[i], &rule->items[rule->item_count++].operation))
			location.kind = LOCATION_UNKNOWN;
	}
	return location;
}

static struct location convert_cfa(struct rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return (struct location){ LOCATION_UNKNOWN };
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number < MAX_REGISTERS &&
	    fits(ops->number2))
		return (struct location){ LOCATION_REGISTER, .base = ops->number,
					  .offset = (int32_t)ops->number2 };
	return add_expression(rule, LOCATION_EXPRESSION, ops, count);
}

/* What libdw says of one register. With no operations, `ops` is NULL unless it is undefined. */
struct column {
	Dwarf_Op room[3], *ops;
	size_t count;
};

static struct location convert_column(struct rule *rule, const struct column *column)
{
	const Dwarf_Op *ops = column->ops;
	bool is_value = ops[column->count - 1].atom == DW_OP_stack_value;
	uint64_t offset = column->count == 2 ? ops[1].number : 0;

	if (ops == column->room && ops->atom == DW_OP_regx && ops->number < MAX_REGISTERS)
		return (struct location){ LOCATION_REGISTER, .base = ops->number };
	if (ops == column->room && ops->atom == DW_OP_call_frame_cfa && !is_value && fits(offset))
		return (struct location){ LOCATION_AT_CFA, .offset = (int32_t)offset };
	return add_expression(rule, is_value ? LOCATION_EXPRESSION : LOCATION_AT_EXPRESSION, ops,
			      column->count - is_value);
}

static void read_column(Dwarf_Frame *frame, int number, struct column *column)
{
	if (dwarf_frame_register(frame, number, column->room, &column->ops, &column->count))
		*column = (struct column){ 0 };
}

/* The stack pointer becomes the CFA unless a rule says otherwise, which libdw states as one. */
static bool is_changed(const struct column *column, bool is_sp)
{
	return column->count && !(is_sp && column->ops == column->room && column->count == 2 &&
				  column->ops[1].atom == DW_OP_stack_value);
}

/* libdw has the wrong registers as preserved on x86-64, so an undefined one counts as that too. */
static void convert_frame(const struct machine *machine, Dwarf_Frame *frame, struct rule *rule)
{
	struct column columns[MAX_REGISTERS], returns;
	uint8_t changed[MAX_REGISTERS];
	bool is_signal_frame;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);

	if (return_column < 0 || return_column >= MAX_REGISTERS)
		return;
	read_column(frame, return_column, &returns);
	if (!returns.count && returns.ops) {
		rule->kind = RULE_OUTERMOST;
		return;
	}
	for (int i = 0; i < machine->register_count; i++) {
		read_column(frame, i, &columns[i]);
		if (i != return_column && i != machine->pc &&
		    is_changed(&columns[i], i == machine->sp))
			changed[rule->location_count++] = i;
	}
	rule->kind = is_signal_frame ? RULE_SIGNAL_FRAME : RULE_CFI;
	rule->item_count = rule->location_count;
	rule->cfa = convert_cfa(rule, frame);
	if (returns.count)
		rule->return_address = convert_column(rule, &returns);
	else if (return_column != machine->pc)
		rule->return_address =
			(struct location){ LOCATION_REGISTER, .base = return_column };
	for (size_t i = 0; i < rule->location_count; i++) {
		struct location location = convert_column(rule, &columns[changed[i]]);

		location.target = changed[i];
		rule->items[i].location = location;
	}
}

static bool find_in(const struct cfi *cfi, Dwarf_CFI *table, uint64_t address, struct rule *rule)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;

	if (!table || dwarf_cfi_addrframe(table, address, &frame))
		return false;
	convert_frame(cfi->machine, frame, rule);
	return true;
}

/* A lazy entry pushes its number after its first jump, and the first entry one word more. */
static int32_t pushed_in_plt(const struct machine *machine, uint64_t into)
{
	const uint64_t after_push = 6, after_jump_and_push = 11;

	if (machine->link != NO_REGISTER)
		return 0;
	if (into < PLT_ENTRY_SIZE)
		return machine->word_size * (1 + (into >= after_push));
	return machine->word_size * (into % PLT_ENTRY_SIZE >= after_jump_and_push);
}

static void judge_without_cfi(const struct cfi *cfi, uint64_t address, struct rule *rule)
{
	for (const struct stubs *at = cfi->stubs; at < cfi->stubs + cfi->stub_count; at++) {
		if (address - at->start >= at->size)
			continue;
		rule->kind = RULE_STUB;
		if (at->is_lazy_plt)
			rule->cfa.offset = pushed_in_plt(cfi->machine, address - at->start);
	}
}

/* A program's own entry has CFI, and the stubs follow it. */
static bool is_bare_entry(const struct cfi *cfi, uint64_t address)
{
	uint64_t entry = cfi->view.header.e_entry;
	union rule_space ignored = { 0 };

	return entry && address - entry < ENTRY_SIZE && !cfi->is_go &&
	       !find_in(cfi, cfi->eh_frame, entry, &ignored.rule);
}

static bool find_address(const struct cfi *cfi, uint64_t offset, uint64_t *address)
{
	for (const GElf_Phdr *load = cfi->loads; load < cfi->loads + cfi->load_count; load++) {
		*address = offset - load->p_offset + load->p_vaddr;
		if (offset - load->p_offset < load->p_filesz)
			return true;
	}
	return false;
}

void cfi_find_rule(struct cfi *cfi, uint64_t offset, union rule_space *space)
{
	struct rule *rule = memset(space, 0, sizeof(*rule));
	uint64_t address;

	if (!cfi || !find_address(cfi, offset, &address) ||
	    find_in(cfi, cfi->eh_frame, address, rule))
		return;
	if (find_in(cfi, cfi->debug_frame, address, rule))
		rule->kind = cfi->is_go && rule->kind == RULE_CFI ? RULE_GO : rule->kind;
	else if (is_bare_entry(cfi, address))
		rule->kind = RULE_OUTERMOST;
	else
		judge_without_cfi(cfi, address, rule);
}
