// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/fingerprint.h"

#include <string.h>

#include "base/hash.h"
#include "base/io.h"
#include "base/progress.h"
#include "elf/elf.h"
#include "elf/sections.h"
#include "notes.h"

/* Past these, a section counts by its start and its size. */
#define MAX_SECTION_BYTES (256 * MIB)
#define MAX_FILE_BYTES (2 * GIB)

struct reading {
	struct elf_view view;
	uint64_t budget;
	struct fingerprint *print;
	bool has_debugdata, has_dwarf, has_altlink, failed;
};

static uint32_t sketch_blocks(int fd, uint64_t first, uint64_t count)
{
	__u64 blocks[SKETCH_TAIL_BLOCKS][SKETCH_BLOCK / 8], hash = 0;

	if (!pread_all(fd, blocks, count * SKETCH_BLOCK, first * SKETCH_BLOCK))
		return 0;
	for (uint64_t i = 0; i < count; i++)
		hash = sketch_mix(hash, blocks[i]);
	return sketch_finish(hash);
}

struct file_sketch sketch_take(int fd, uint64_t size)
{
	struct elf_scan scan = {};

	if (!pread_all(fd, scan.bytes, sizeof(scan.bytes), 0))
		return (struct file_sketch){};
	scan_header(&scan);

	uint64_t blocks = sketch_end(size, scan.sections_end),
		 tail = MIN(blocks, SKETCH_TAIL_BLOCKS);

	return (struct file_sketch){ sketch_blocks(fd, 0, MIN(blocks, SKETCH_HEAD_BLOCKS)),
				     sketch_blocks(fd, blocks - tail, tail) };
}

static void mix_piece(void *hash, const void *piece, size_t size)
{
	*(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, piece, size);
}

static void mix_contents(struct reading *reading, enum fingerprint_part part,
			 const GElf_Shdr *section)
{
	uint64_t *hash = &reading->print->parts[part];
	uint64_t size = MIN(MIN(section->sh_size, MAX_SECTION_BYTES), reading->budget);

	reading->budget -= size;
	*hash = hash_words(*hash, section->sh_size);
	reading->failed |=
		!read_pieces(reading->view.fd, section->sh_offset, size, mix_piece, hash);
}

static bool can_name_code(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return symbol->st_name && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

/* A sum, because tools reorder the table. */
static uint64_t sum_symbols(struct reading *reading, const struct section *table)
{
	uint64_t most = MIN(MAX_TABLE_SIZE, reading->budget / 2), sum = 1;
	Elf_Data *symbols = section_data(&reading->view, elf_ndxscn(table->handle), most);
	const Elf_Data *names = section_data(&reading->view, table->header.sh_link, most);
	GElf_Sym symbol;

	if (!symbols || !names)
		return hash_words(0, table->header.sh_size);
	reading->budget -= symbols->d_size + names->d_size;
	for (int i = 0; reading->budget && gelf_getsym(symbols, i, &symbol); i++) {
		if (!can_name_code(&symbol) || symbol.st_name >= names->d_size)
			continue;

		const char *name = (const char *)names->d_buf + symbol.st_name;
		size_t length = strnlen(name, names->d_size - symbol.st_name);

		reading->budget -= MIN(length, reading->budget);
		sum += hash_bytes(hash_words(0, symbol.st_value, symbol.st_size), name, length);
		if (i % 65536 == 0)
			progress_note();
	}
	return sum;
}

/* Tools such as patchelf reorder sections, and move or rewrite all but these. */
static void read_code(struct reading *reading, const struct section *section)
{
	const GElf_Shdr *header = &section->header;
	uint64_t *parts = reading->print->parts;

	if (header->sh_flags & SHF_EXECINSTR)
		parts[PART_TEXT] += hash_words(0, header->sh_addr, header->sh_size);
	if (reading->print->thorough && !(header->sh_flags & SHF_WRITE) &&
	    header->sh_type == SHT_PROGBITS && strcmp(section->name, ".interp")) {
		uint64_t others = TAKE(parts[PART_CODE], 0);

		mix_contents(reading, PART_CODE, header);
		parts[PART_CODE] += others;
	}
}

static void read_section(struct reading *reading, const struct section *section)
{
	static const char *const dwarf[] = { ".debug_info",  ".debug_line",  ".debug_str",
					     ".zdebug_info", ".zdebug_line", nullptr };
	static const char *const links[] = { DEBUGLINK_SECTION, DEBUGDATA_SECTION, nullptr };
	const GElf_Shdr *header = &section->header;
	struct fingerprint *print = reading->print;

	print->richness = RICH_SECTIONS;
	if (header->sh_type == SHT_DYNSYM) {
		print->parts[PART_LAYOUT] += sum_symbols(reading, section);
	} else if (header->sh_flags & SHF_ALLOC) {
		read_code(reading, section);
	} else if (header->sh_type == SHT_NOBITS) {
		return;
	} else if (header->sh_type == SHT_SYMTAB && !TAKE(print->has_symtab, true)) {
		print->parts[PART_SYMBOLS] = sum_symbols(reading, section);
	} else if (text_is_among(section->name, dwarf)) {
		reading->has_dwarf = true;
		if (print->thorough)
			mix_contents(reading, PART_DWARF, header);
	} else if (text_is_among(section->name, links)) {
		reading->has_debugdata |= !strcmp(section->name, DEBUGDATA_SECTION);
		mix_contents(reading, PART_LINK, header);
	} else {
		reading->has_altlink |= !strcmp(section->name, ALTLINK_SECTION);
	}
}

/* Readers turn an address into an offset in the file, by which they find symbols and CFI. */
static uint64_t hash_layout(const struct elf_view *view)
{
	uint64_t hash = hash_words(0, view->header.e_machine, view->header.e_ident[EI_CLASS]);
	GElf_Phdr segment;

	for (int i = 0; i < view->header.e_phnum && gelf_getphdr(view->elf, i, &segment); i++) {
		if ((segment.p_type == PT_LOAD && segment.p_flags & PF_X) ||
		    segment.p_type == PT_GNU_EH_FRAME)
			hash += hash_words(0, segment.p_type, segment.p_vaddr - segment.p_offset);
	}
	return hash;
}

static enum richness judge_richness(const struct reading *reading)
{
	if (reading->has_dwarf && reading->print->has_symtab)
		return reading->has_altlink ? RICH_PART_OF_DWARF : RICH_DWARF;
	if (reading->has_debugdata)
		return RICH_DEBUGDATA;
	return reading->print->has_symtab ? RICH_SYMBOLS : reading->print->richness;
}

bool fingerprint_take(int fd, uint64_t size, bool thorough, struct fingerprint *print)
{
	struct elf_info info;

	elf_inspect(fd, size, &info);
	*print = (struct fingerprint){ .size = size, .id = info.id, .thorough = thorough };
	if (!info.whole)
		return false;

	struct reading reading = { elf_view_open(fd), MAX_FILE_BYTES, print };

	print->sketch = sketch_take(fd, size);
	print->parts[PART_LAYOUT] = hash_layout(&reading.view);
	FOR_EACH_SECTION(section, &reading.view)
		read_section(&reading, &section);
	if (!print->richness && thorough)
		mix_contents(&reading, PART_CODE, &(GElf_Shdr){ .sh_size = info.size });
	print->richness = judge_richness(&reading);
	/* A symbol table beside .gnu_debugdata is the store's, unpacked from it, and has only some.
	 */
	if (print->richness == RICH_DEBUGDATA)
		print->parts[PART_SYMBOLS] = 0;
	elf_view_close(&reading.view);
	return !reading.failed;
}

static bool parts_agree(uint64_t a, uint64_t b)
{
	return !a || !b || a == b;
}

bool sketches_agree(const struct file_sketch *a, const struct file_sketch *b)
{
	return parts_agree(a->head, b->head) && parts_agree(a->tail, b->tail);
}

static bool is_only_sketch(const struct fingerprint *print)
{
	return !print->parts[PART_LAYOUT] && !print->parts[PART_TEXT];
}

bool fingerprints_agree(const struct fingerprint *a, const struct fingerprint *b)
{
	if (is_only_sketch(a) || is_only_sketch(b))
		return a->size == b->size && sketches_agree(&a->sketch, &b->sketch);

	/* Equal symbols say more than the checksum of a debug file, which recompressing changes. */
	bool both_have_symbols = a->parts[PART_SYMBOLS] && b->parts[PART_SYMBOLS];

	for (int part = 0; part < PARTS; part++) {
		if (!parts_agree(a->parts[part], b->parts[part]) &&
		    !(part == PART_LINK && both_have_symbols))
			return false;
	}
	return true;
}

bool fingerprint_merge(struct fingerprint *print, const struct fingerprint *other)
{
	bool added = false;

	for (int part = 0; part < PARTS; part++) {
		added |= !print->parts[part] && other->parts[part];
		print->parts[part] = print->parts[part] ?: other->parts[part];
	}
	return added;
}

struct fingerprint fingerprint_of_debug_part(const struct fingerprint *print)
{
	struct fingerprint part = *print;

	part.parts[PART_LAYOUT] = part.parts[PART_CODE] = part.parts[PART_LINK] = 0;
	return part;
}
