// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"
#include "elf/cfi_row.h"
#include "elf/elf.h"
#include "elf/sections.h"
#include "model/machine.h"

/* The dynamic loader's entry has no CFI. Nor have the compiler's stubs that come first in .text. */
#define ENTRY_SIZE 0x60
#define START_STUBS_SIZE 0xb9
#define START_SIZE 0x30
#define ROWS_WORTH_FORGETTING 128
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
	const int32_t (*index)[2]; /* of .eh_frame_hdr: where each function starts, and its entry */
	uint64_t index_address, index_count;
	size_t rows_found;
	bool is_go, is_python, has_bare_entry;
};

static void read_index(struct cfi *cfi, const GElf_Shdr *header)
{
	const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				  DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const size_t head_words = 3, head_size = head_words * sizeof(uint32_t);

	if (header->sh_offset > cfi->size || header->sh_size > cfi->size - header->sh_offset ||
	    header->sh_size < head_size || header->sh_offset % sizeof(uint32_t))
		return;

	const uint32_t *words = (const void *)((const char *)cfi->image + header->sh_offset);

	if (memcmp(words, usual, sizeof(usual)))
		return;
	cfi->index = (const void *)(words + head_words);
	cfi->index_address = header->sh_addr;
	cfi->index_count = MIN(words[2], (header->sh_size - head_size) / sizeof(*cfi->index));
}

static void note_section(struct cfi *cfi, const struct section *section)
{
	const GElf_Shdr *header = &section->header;
	struct stubs stubs = { header->sh_addr, header->sh_size, !strcmp(section->name, ".plt") };
	uint64_t entry = cfi->view.header.e_entry;

	if (text_ends_with(section->name, "debug_frame") && !cfi->dwarf)
		cfi->dwarf = dwarf_begin_elf(cfi->view.elf, DWARF_C_READ, nullptr);
	if (!strcmp(section->name, ".eh_frame_hdr"))
		read_index(cfi, header);
	if (!strcmp(section->name, ".text"))
		stubs = (struct stubs){ entry ? entry + START_SIZE : stubs.start,
					START_STUBS_SIZE };
	if (!strcmp(section->name, ".gopclntab"))
		cfi->is_go = true;
	else if (!strcmp(section->name, ".PyRuntime"))
		cfi->is_python = true;
	else if (header->sh_type == SHT_NOBITS && cfi->stub_count < ARRAY_SIZE(cfi->stubs))
		cfi->stubs[cfi->stub_count++] = stubs;
}

struct cfi *cfi_open(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	/* libelf changes a section's header when it decompresses the section. */
	void *image = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	AUTO_FREE Dwarf_Frame *frame = nullptr;
	GElf_Phdr load;

	if (image == MAP_FAILED)
		return nullptr;

	struct cfi *cfi = NEW(struct cfi);

	*cfi = (struct cfi){ image, size, .view = { -1, elf_memory(image, size) } };
	if (!gelf_getehdr(cfi->view.elf, &cfi->view.header) ||
	    !(cfi->machine = machine_of_elf(cfi->view.header.e_machine))) {
		cfi_close(cfi);
		return nullptr;
	}
	for (int i = 0; i < ELF_MAX_LOADS && gelf_getphdr(cfi->view.elf, i, &load); i++) {
		if (load.p_flags & PF_X)
			*APPEND(cfi->loads, cfi->load_count) = load;
	}
	FOR_EACH_SECTION(section, &cfi->view)
		note_section(cfi, &section);
	cfi->eh_frame = dwarf_getcfi_elf(cfi->view.elf);
	cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
	cfi->has_bare_entry = cfi->view.header.e_entry && !cfi->is_go &&
			      dwarf_cfi_addrframe(cfi->eh_frame, cfi->view.header.e_entry, &frame);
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

/* libdw keeps a tree of those that it has met, which soon is slower to search than the index. */
static void forget_functions(struct cfi *cfi)
{
	if (!cfi->index || ++cfi->rows_found < ROWS_WORTH_FORGETTING)
		return;
	cfi->rows_found = 0;
	dwarf_cfi_end(cfi->eh_frame);
	cfi->eh_frame = dwarf_getcfi_elf(cfi->view.elf);
}

/* Returns the end of the row, or 0 if there is none. libdw's start of a row can be wrong. */
static uint64_t find_in(const struct cfi *cfi, Dwarf_CFI *table, uint64_t address,
			struct rule *rule)
{
	AUTO_FREE Dwarf_Frame *frame = nullptr;
	Dwarf_Addr end = 0;

	if (!table || dwarf_cfi_addrframe(table, address, &frame))
		return 0;
	cfi_row_convert(cfi->machine, frame, rule);
	dwarf_frame_info(frame, nullptr, &end, nullptr);
	return MAX(end, address + 1);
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

/* Nothing between an address with no CFI and this one has any. libdw does not tell. */
static uint64_t end_of_gap(const struct cfi *cfi, uint64_t address)
{
	size_t low = 0, high = cfi->index_count;

	if (!cfi->index || cfi->debug_frame)
		return cfi->eh_frame || cfi->debug_frame ? address + 1 : UINT64_MAX;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cfi->index_address + cfi->index[middle][0] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < cfi->index_count ? cfi->index_address + cfi->index[low][0] : UINT64_MAX;
}

static void judge_without_cfi(const struct cfi *cfi, uint64_t address, struct rule *rule)
{
	bool is_entry = cfi->has_bare_entry && address - cfi->view.header.e_entry < ENTRY_SIZE;

	*rule = (struct rule){ is_entry ? RULE_OUTERMOST : RULE_NONE };
	for (const struct stubs *at = cfi->stubs; at < cfi->stubs + cfi->stub_count; at++) {
		if (is_entry || address - at->start >= at->size)
			continue;
		rule->kind = RULE_STUB;
		if (at->is_lazy_plt)
			rule->cfa.offset = pushed_in_plt(cfi->machine, address - at->start);
	}
}

/* A handler returns to the start of a trampoline, so its rule is looked for one byte before. */
static bool precedes_signal_return(const struct cfi *cfi, uint64_t address, struct rule *rule)
{
	*rule = (struct rule){ RULE_NONE };
	return find_in(cfi, cfi->eh_frame, address + 1, rule) && rule->kind == RULE_SIGNAL_FRAME;
}

static uint64_t cross_gap(const struct cfi *cfi, uint64_t address, uint64_t most, struct rule *rule)
{
	uint64_t gap = end_of_gap(cfi, address) - address, size = 1;

	if (gap && gap <= most && precedes_signal_return(cfi, address + gap - 1, rule)) {
		if (!--gap)
			return 1;
	}
	judge_without_cfi(cfi, address, rule);
	for (; size < MIN(gap, most); size++) {
		struct rule next;

		judge_without_cfi(cfi, address + size, &next);
		if (next.kind != rule->kind || next.cfa.offset != rule->cfa.offset)
			break;
	}
	return size;
}

/* Lowers `*most` to the end of the code or to its start, whichever is ahead. */
static bool find_address(const struct cfi *cfi, uint64_t offset, uint64_t *address, uint64_t *most)
{
	for (size_t i = 0; i < cfi->load_count; i++) {
		const GElf_Phdr *load = &cfi->loads[i];
		uint64_t into = offset - load->p_offset;

		*address = load->p_vaddr + into;
		*most = MIN(*most, into < load->p_filesz ? load->p_filesz - into : -into ?: *most);
		if (into < load->p_filesz)
			return true;
	}
	return false;
}

uint64_t cfi_find_rule(struct cfi *cfi, uint64_t offset, uint64_t most, union rule_space *space)
{
	struct rule *rule = memset(space, 0, sizeof(*rule));
	uint64_t address;

	if (!cfi || !find_address(cfi, offset, &address, &most))
		return most;

	forget_functions(cfi);

	uint64_t end = find_in(cfi, cfi->eh_frame, address, rule);

	if (!end && (end = find_in(cfi, cfi->debug_frame, address, rule)) && cfi->is_go &&
	    rule->kind == RULE_CFI)
		rule->kind = RULE_GO;
	rule->in_python = cfi->is_python;
	return end > address ? MIN(end - address, most) : cross_gap(cfi, address, most, rule);
}
