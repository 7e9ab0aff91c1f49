// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/names.h"

#include <string.h>

#include "elf/elf.h"
#include "elf/go_table.h"
#include "elf/inlined.h"
#include "elf/symbols.h"

struct elf_names {
	struct elf_view binary, debug;
	struct elf_info info;
	struct symbol_table table;
	struct go_table go;
	struct dwarf_reader *dwarf;
	bool is_stripped;
};

static bool has_section(const struct elf_view *view, const char *name)
{
	struct section section;

	return section_find(view, name, &section);
}

static bool has_dwarf(const struct elf_view *view)
{
	return has_section(view, ".debug_info") || has_section(view, ".zdebug_info");
}

bool elf_has_dwarf(int fd)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);

	return has_dwarf(&view);
}

bool elf_has_symbols(int fd)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);

	return has_section(&view, ".symtab") || has_section(&view, DEBUGDATA_SECTION) ||
	       has_section(&view, ".gopclntab") || has_section(&view, ".data.rel.ro.gopclntab");
}

struct elf_names *elf_names_open(int fd, int debug_fd)
{
	struct elf_names *names = NEW(struct elf_names);
	struct symbol_table *table = &names->table;

	names->binary = elf_view_map(fd);
	names->debug = elf_view_map(debug_fd);
	elf_inspect(fd, UINT64_MAX, &names->info);
	names->is_stripped = !elf_read_symbols(&names->debug, SHT_SYMTAB, table) &&
			     !elf_read_symbols(&names->binary, SHT_SYMTAB, table) &&
			     !go_table_open(&names->binary, &names->go, table);
	elf_read_symbols(&names->binary, SHT_DYNSYM, table);
	elf_read_plt(&names->binary, table);
	symbol_table_sort(table);
	return names;
}

void elf_names_close(struct elf_names *names)
{
	if (!names)
		return;
	dwarf_reader_close(names->dwarf);
	symbol_table_free(&names->table);
	elf_view_close(&names->binary);
	elf_view_close(&names->debug);
	free(names);
}

bool elf_names_are_stripped(const struct elf_names *names)
{
	return names->is_stripped;
}

/* Offsets are addresses in a kernel module, which has no segments, and in a JIT's empty one. */
static uint64_t address_of(const struct elf_names *names, uint64_t offset)
{
	const struct elf_info *info = &names->info;

	for (const struct elf_load *load = info->loads; load < info->loads + info->load_count;
	     load++) {
		if (offset - load->offset < load->size)
			return offset - load->offset + load->address;
	}
	return names->binary.header.e_type == ET_REL ||
			       (info->load_count == 1 && !info->loads->size)
		       ? offset
		       : UINT64_MAX;
}

void elf_names_find(struct elf_names *names, struct source_place *places, size_t count,
		    enum detail detail)
{
	const struct elf_view *richest = has_dwarf(&names->debug) ? &names->debug : &names->binary;

	for (size_t i = 0; i < count; i++)
		places[i].address = address_of(names, places[i].address);
	if (detail && has_dwarf(richest) && richest->header.e_type != ET_REL)
		names->dwarf = dwarf_reader_open(richest, detail == DETAIL_LINES);
	if (names->dwarf)
		dwarf_reader_find(names->dwarf, places, count, detail == DETAIL_LINES);
	for (struct source_place *place = places; place < places + count; place++) {
		const struct symbol *symbol = symbol_table_find(&names->table, place->address);

		if (symbol && !place->count)
			APPEND(place->frames, place->count)->line = 0;
		if (symbol)
			place->frames->function = symbol->name;
		if (symbol && names->go.header && detail == DETAIL_LINES)
			go_table_find_line(&names->go, symbol, place->address, place->frames);
	}
}
