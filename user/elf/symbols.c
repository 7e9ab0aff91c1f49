// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/symbols.h"

#include <string.h>

#define PLT_ENTRY_SIZE 16

struct tables {
	Elf_Data *symbols;
	const Elf_Data *names;
};

static bool open_tables(const struct elf_view *view, size_t index, struct tables *tables)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(view->elf, index), &header))
		return false;
	tables->symbols = section_data(view, index, MAX_TABLE_SIZE);
	tables->names = section_data(view, header.sh_link, MAX_TABLE_SIZE);
	return tables->symbols && tables->names &&
	       !((const char *)tables->names->d_buf)[tables->names->d_size - 1];
}

static const char *name_of(const struct tables *tables, const GElf_Sym *symbol)
{
	return symbol->st_name < tables->names->d_size
		       ? (const char *)tables->names->d_buf + symbol->st_name
		       : "";
}

/* As in perf: one with a size, then one that is not weak, then one that is global. */
static uint32_t rank_of(const GElf_Sym *symbol, uint32_t type)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return (type == SHT_SYMTAB) << 3 | !!symbol->st_size << 2 | (binding != STB_WEAK) << 1 |
	       (binding == STB_GLOBAL);
}

/* The end of the symbol's section, or 0 if that is not code that it can name. */
static uint64_t end_of_code(const struct elf_view *view, const GElf_Sym *symbol, size_t first_code)
{
	GElf_Shdr header;

	if (!symbol->st_shndx || symbol->st_shndx >= SHN_LORESERVE ||
	    (view->header.e_type == ET_REL && symbol->st_shndx != first_code) ||
	    !gelf_getshdr(elf_getscn(view->elf, symbol->st_shndx), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR))
		return 0;
	return header.sh_addr + header.sh_size;
}

static void add_symbols(const struct elf_view *view, const struct tables *tables, uint32_t type,
			size_t first_code, struct symbol_table *table)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(tables->symbols, i, &symbol); i++) {
		int kind = GELF_ST_TYPE(symbol.st_info);
		bool is_function = kind == STT_FUNC || kind == STT_GNU_IFUNC;
		const char *name = name_of(tables, &symbol);
		uint64_t end = is_function || kind == STT_NOTYPE
				       ? end_of_code(view, &symbol, first_code)
				       : 0;

		/* Where most functions have no symbols, one with no size would claim theirs. */
		if (symbol.st_value >= end || (!symbol.st_size && type != SHT_SYMTAB) || !*name ||
		    (!is_function && (*name == '$' || *name == '.')))
			continue;
		symbol_table_add(
			table,
			(struct symbol){ symbol.st_value,
					 symbol.st_size ? symbol.st_value + symbol.st_size : end,
					 name, rank_of(&symbol, type) });
	}
}

bool elf_read_symbols(const struct elf_view *view, uint32_t type, struct symbol_table *table)
{
	size_t first_code = 0, index = 0;
	struct tables tables;

	FOR_EACH_SECTION(section, view) {
		if (!first_code && section.header.sh_flags & SHF_EXECINSTR &&
		    section.header.sh_size)
			first_code = elf_ndxscn(section.handle);
		if (section.header.sh_type == type)
			index = elf_ndxscn(section.handle);
	}
	if (!index || !open_tables(view, index, &tables))
		return false;
	add_symbols(view, &tables, type, first_code, table);
	return true;
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (gelf_getrela(data, index, relocation))
		return true;
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

/* The stubs are in the order of their slots in the GOT, which their relocations need not be. */
void elf_read_plt(const struct elf_view *view, struct symbol_table *table)
{
	struct section stubs, relocations;
	bool has_head = !section_find(view, ".plt.sec", &stubs);
	uint64_t word = view->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4, first = UINT64_MAX;
	uint64_t head = has_head * PLT_ENTRY_SIZE * (view->header.e_machine == EM_AARCH64 ? 2 : 1);
	struct tables tables;
	GElf_Rela slot;
	GElf_Sym symbol;
	int count = 0;

	if ((has_head && !section_find(view, ".plt", &stubs)) ||
	    (!section_find(view, ".rela.plt", &relocations) &&
	     !section_find(view, ".rel.plt", &relocations)) ||
	    !open_tables(view, relocations.header.sh_link, &tables))
		return;

	Elf_Data *data = section_data(view, elf_ndxscn(relocations.handle), MAX_TABLE_SIZE);

	for (; get_relocation(data, count, &slot); count++)
		first = MIN(first, slot.r_offset);
	/* Any other layout would give wrong names. */
	if (stubs.header.sh_size != head + (uint64_t)count * PLT_ENTRY_SIZE)
		return;
	for (int i = 0; get_relocation(data, i, &slot); i++) {
		uint64_t place = (slot.r_offset - first) / word;
		uint64_t start = stubs.header.sh_addr + head + place * PLT_ENTRY_SIZE;

		if (place >= (uint64_t)count ||
		    !gelf_getsym(tables.symbols, GELF_R_SYM(slot.r_info), &symbol))
			continue;

		char *name =
			symbol_table_own(table, format("%.1024s@plt", name_of(&tables, &symbol)));

		symbol_table_add(table, (struct symbol){ start, start + PLT_ENTRY_SIZE, name });
	}
}
