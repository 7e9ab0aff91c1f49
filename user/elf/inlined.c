// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/inlined.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <string.h>

#include "base/text.h"

#define MAX_DEPTH 512

struct dwarf_reader {
	Dwarf *dwarf;
};

/* The search of one unit. */
struct search {
	struct source_place **places; /* by address */
	size_t count;
	Dwarf_Die unit, skeleton;
	Dwarf_Files *files;
	const void *function; /* the entry of the one that the walk is in */
	bool with_lines, is_thorough;
	size_t missing; /* of the unit's places, those that are in no function yet */
};

/* libdw takes whatever file is at the path that the link names. */
static bool has_wrong_dwz(Dwarf *dwarf)
{
	const void *wanted, *found;
	const char *name;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &wanted);
	Dwarf *dwz = size > 0 ? dwarf_getalt(dwarf) : nullptr;

	return dwz && (dwelf_elf_gnu_build_id(dwarf_getelf(dwz), &found) != size ||
		       memcmp(wanted, found, size));
}

/* libdw would decompress every section that it knows. */
static void hide_unneeded(const struct elf_view *view, bool with_lines)
{
	static const char *const unneeded[] = { ".debug_loc",	   ".debug_loclists",
						".debug_macro",	   ".debug_macinfo",
						".debug_pubnames", ".debug_frame",
						".debug_aranges",  nullptr };

	FOR_EACH_SECTION(section, view) {
		if (text_is_among(section.name, unneeded) ||
		    (!with_lines && !strcmp(section.name, ".debug_line"))) {
			section.header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section.handle, &section.header);
		}
	}
}

struct dwarf_reader *dwarf_reader_open(const struct elf_view *view, bool with_lines)
{
	hide_unneeded(view, with_lines);

	Dwarf *dwarf = dwarf_begin_elf(view->elf, DWARF_C_READ, nullptr);

	if (!dwarf || has_wrong_dwz(dwarf)) {
		dwarf_end(dwarf);
		return nullptr;
	}

	struct dwarf_reader *reader = NEW(struct dwarf_reader);

	reader->dwarf = dwarf;
	return reader;
}

void dwarf_reader_close(struct dwarf_reader *reader)
{
	if (reader)
		dwarf_end(reader->dwarf);
	free(reader);
}

static size_t first_from(const struct search *search, uint64_t address)
{
	size_t low = 0, high = search->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (search->places[middle]->address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns how many places there are in an entry's code. Code that the linker dropped is at 0. */
static size_t visit_places(struct search *search, Dwarf_Die *die,
			   void (*visit)(struct search *, Dwarf_Die *, struct source_place *))
{
	Dwarf_Addr base, start, end;
	size_t found = 0;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		for (size_t i = first_from(search, start);
		     start > 1 && i < search->count && search->places[i]->address < end;
		     i++, found++)
			visit(search, die, search->places[i]);
	}
	return found;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)
					?: dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute)
					?: dwarf_attr_integrate(die, DW_AT_name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static void count_missing(struct search *search, Dwarf_Die *, struct source_place *place)
{
	search->missing += !place->count;
}

/* Of functions that the linker folded into one, the first keeps the place. */
static void enter_function(struct search *search, Dwarf_Die *die, struct source_place *place)
{
	if (place->count)
		return;
	APPEND(place->frames, place->count)->function = name_of(die);
	place->function = search->function;
	search->missing -= !!search->missing;
}

static void enter_inlined(struct search *search, Dwarf_Die *die, struct source_place *place)
{
	if (place->function != search->function || place->count >= MAX_DEPTH || !place->count)
		return;
	if (search->with_lines) {
		struct source_frame *caller = &place->frames[place->count - 1];

		caller->file = dwarf_filesrc(search->files, number_of(die, DW_AT_call_file),
					     nullptr, nullptr);
		caller->line = number_of(die, DW_AT_call_line);
	}
	APPEND(place->frames, place->count)->function = name_of(die);
}

/* Returns whether its children are worth a look. Few functions lie in types, or in others. */
static bool visit_entry(struct search *search, Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		/* The second pass must not enter again what the first has. */
		search->function = (const char *)die->addr + search->is_thorough;
		return visit_places(search, die, enter_function) || search->is_thorough;
	case DW_TAG_inlined_subroutine:
		return visit_places(search, die, enter_inlined) || search->is_thorough;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		return true;
	default:
		return search->is_thorough;
	}
}

static void walk_unit(struct search *search)
{
	struct {
		Dwarf_Die die;
		const void *function;
	} path[MAX_DEPTH];
	int depth = 0;

	path->function = nullptr;
	for (bool goes_on = !dwarf_child(&search->unit, &path->die); goes_on;) {
		search->function = path[depth].function;
		if (visit_entry(search, &path[depth].die) && depth + 1 < MAX_DEPTH &&
		    !dwarf_child(&path[depth].die, &path[depth + 1].die)) {
			path[++depth].function = search->function;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&path[depth].die, &path[depth].die))
			depth--;
		goes_on = depth >= 0 && (search->missing || path[depth].function);
	}
}

static void find_line(struct search *search, Dwarf_Die *, struct source_place *place)
{
	Dwarf_Line *line = dwarf_getsrc_die(&search->skeleton, place->address);
	int number;

	if (!line || dwarf_lineno(line, &number))
		return;
	if (!place->count)
		APPEND(place->frames, place->count)->line = 0;

	struct source_frame *innermost = &place->frames[place->count - 1];

	if (!innermost->file)
		*innermost = (struct source_frame){ innermost->function,
						    dwarf_linesrc(line, nullptr, nullptr), number };
}

static void search_unit(struct search *search)
{
	search->missing = 0;
	visit_places(search, &search->skeleton, count_missing);
	if (!search->missing)
		return;
	search->files = nullptr;
	if (search->with_lines)
		dwarf_getsrcfiles(&search->unit, &search->files, nullptr);
	for (int pass = 0; pass < 2 && search->missing; pass++) {
		search->is_thorough = pass;
		walk_unit(search);
	}
	if (search->with_lines)
		visit_places(search, &search->skeleton, find_line);
}

static int compare_places(const void *left, const void *right)
{
	const struct source_place *const *a = left, *const *b = right;

	return COMPARE((*a)->address, (*b)->address);
}

void dwarf_reader_find(struct dwarf_reader *reader, struct source_place *places, size_t count,
		       bool with_lines)
{
	AUTO_FREE struct source_place **sorted = NEW_ARRAY(struct source_place *, count);
	struct search search = { sorted, count, .with_lines = with_lines };
	uint8_t type;

	for (size_t i = 0; i < count; i++)
		sorted[i] = &places[i];
	qsort(sorted, count, sizeof(struct source_place *), compare_places);
	for (Dwarf_CU *unit = nullptr; !dwarf_get_units(reader->dwarf, unit, &unit, nullptr, &type,
							&search.skeleton, nullptr);) {
		search.unit = search.skeleton;
		if (type == DW_UT_skeleton &&
		    visit_places(&search, &search.skeleton, count_missing) &&
		    (dwarf_cu_info(unit, nullptr, nullptr, nullptr, &search.unit, nullptr, nullptr,
				   nullptr) ||
		     !search.unit.addr))
			search.unit = search.skeleton;
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			search_unit(&search);
	}
}
