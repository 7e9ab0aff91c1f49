// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/generate.h"

#include <dwarf.h>
#include <elf.h>
#include <string.h>

#include "model/id.h"
#include "model/machine.h"

#define TEXT_START 0x100000
#define LONGEST_NAME 1024
#define LONGEST_FUNCTION (1ULL << 32)
#define ABBREVIATION 1
#define OPCODE_BASE 10

enum {
	TEXT = 1,
	SYMBOLS,
	NAMES,
	INFO,
	ABBREVIATIONS,
	LINES,
	NOTE,
	SECTION_NAMES,
	SECTIONS,
};

static const char *const section_names[SECTIONS] = {
	"",
	".text",
	".symtab",
	".strtab",
	".debug_info",
	".debug_abbrev",
	".debug_line",
	".note.gnu.build-id",
	".shstrtab",
};

#define ADD_BYTES(out, ...)                                                                        \
	buffer_add(out, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

void elf_image_free(struct elf_image *image)
{
	buffer_free(&image->symbols);
	buffer_free(&image->names);
	buffer_free(&image->files);
	buffer_free(&image->lines);
}

static void add_name(struct buffer *out, const char *name)
{
	buffer_add(out, name, strnlen(name, LONGEST_NAME));
	buffer_add_zeros(out, 1);
}

/* An opcode and a LEB128. The signed form of a number that is not negative serves as both. */
static void add_step(struct buffer *out, uint8_t opcode, int64_t number)
{
	ADD_BYTES(out, opcode);
	for (; number < -64 || number > 63; number >>= 7)
		ADD_BYTES(out, (number & 0x7f) | 0x80);
	ADD_BYTES(out, number & 0x7f);
}

static void add_lines(struct elf_image *image, struct jit_function *function, uint64_t start,
		      uint64_t size)
{
	struct jit_line line = {}, row = { .line = 1 };
	struct buffer *out = &image->lines;

	ADD_BYTES(out, 0, 1 + sizeof(start), DW_LNE_set_address);
	buffer_add_u64(out, start);
	while (jit_next_line(function, &line)) {
		if (line.offset < row.offset || line.offset >= size || !*line.file)
			continue;
		if (!image->last_file || strcmp(image->last_file, line.file)) {
			add_name(&image->files, image->last_file = line.file);
			ADD_BYTES(&image->files, 0, 0, 0);
			image->file_count++;
		}
		add_step(out, DW_LNS_set_file, image->file_count);
		/* What comes before the first entry is the function's opening. */
		line.offset = row.file ? line.offset : 0;
		add_step(out, DW_LNS_advance_pc, (int64_t)(line.offset - row.offset));
		add_step(out, DW_LNS_advance_line, (int64_t)line.line - row.line);
		ADD_BYTES(out, DW_LNS_copy);
		row = line;
	}
	add_step(out, DW_LNS_advance_pc, (int64_t)(size - row.offset));
	ADD_BYTES(out, 0, 1, DW_LNE_end_sequence);
}

uint64_t elf_image_add(struct elf_image *image, struct jit_function function)
{
	uint64_t size = MIN(function.symbol.end - function.symbol.start, LONGEST_FUNCTION);
	uint64_t start = TEXT_START + TAKE(image->size, roundup(image->size + size + 1, 16));

	if (!image->symbols.size) {
		buffer_add_zeros(&image->symbols, sizeof(Elf64_Sym));
		buffer_add_zeros(&image->names, 1);
	}
	buffer_add(&image->symbols,
		   &(Elf64_Sym){ image->names.size, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				 .st_shndx = TEXT, .st_value = start, .st_size = size },
		   sizeof(Elf64_Sym));
	add_name(&image->names, function.symbol.name);
	if (function.lines)
		add_lines(image, &function, start, size);
	return start;
}

/* One unit with all the text, and its table of lines. */
static void make_dwarf(const struct elf_image *image, struct buffer *sections)
{
	const uint32_t version = 2, unit_size = 7 + 1 + 4 + 16,
		       line_header = 5 + OPCODE_BASE - 1 + 2;
	struct buffer *info = &sections[INFO], *lines = &sections[LINES];

	ADD_BYTES(&sections[ABBREVIATIONS], ABBREVIATION, DW_TAG_compile_unit, DW_CHILDREN_no,
		  DW_AT_stmt_list, DW_FORM_data4, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc,
		  DW_FORM_addr, 0, 0, 0);
	buffer_add_u32(info, unit_size);
	ADD_BYTES(info, version, 0, 0, 0, 0, 0, sizeof(uint64_t), ABBREVIATION, 0, 0, 0, 0);
	buffer_add_u64(info, TEXT_START);
	buffer_add_u64(info, TEXT_START + image->size);
	buffer_add_u32(lines, 6 + line_header + image->files.size + image->lines.size);
	ADD_BYTES(lines, version, 0);
	buffer_add_u32(lines, line_header + image->files.size);
	/* Steps of one byte, no special opcodes in use, the operands of the others, no folders. */
	ADD_BYTES(lines, 1, true, 0, 1, OPCODE_BASE, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0);
	buffer_add(lines, image->files.data, image->files.size);
	buffer_add_zeros(lines, 1);
	buffer_add(lines, image->lines.data, image->lines.size);
}

static Elf64_Shdr describe_section(const struct elf_image *image, int index)
{
	if (index == TEXT)
		return (Elf64_Shdr){ .sh_type = SHT_NOBITS,
				     .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				     .sh_addr = TEXT_START,
				     .sh_offset = TEXT_START,
				     .sh_size = image->size };
	if (index == SYMBOLS)
		return (Elf64_Shdr){ .sh_type = SHT_SYMTAB,
				     .sh_link = NAMES,
				     .sh_info = 1,
				     .sh_addralign = 8,
				     .sh_entsize = sizeof(Elf64_Sym) };
	if (index == NOTE)
		return (Elf64_Shdr){ .sh_type = SHT_NOTE, .sh_addralign = 4 };
	return (Elf64_Shdr){ .sh_type = index == NAMES || index == SECTION_NAMES ? SHT_STRTAB
										 : SHT_PROGBITS };
}

static void write_head(const struct elf_image *image, struct buffer *out)
{
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = HOST_MACHINE,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_shoff = sizeof(header) + sizeof(Elf64_Phdr),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTIONS,
		.e_shstrndx = SECTION_NAMES,
	};

	buffer_add(out, &header, sizeof(header));
	buffer_add(out, &(Elf64_Phdr){ PT_LOAD, PF_R | PF_X, .p_memsz = TEXT_START + image->size },
		   sizeof(Elf64_Phdr));
	buffer_add_zeros(out, SECTIONS * sizeof(Elf64_Shdr));
}

struct build_id elf_image_write(const struct elf_image *image, struct buffer *out)
{
	struct buffer sections[SECTIONS] = {};
	struct build_id id = {};

	write_head(image, out);

	size_t table = out->size - SECTIONS * sizeof(Elf64_Shdr), name_at = 1;

	buffer_add(&sections[SYMBOLS], image->symbols.data, image->symbols.size);
	buffer_add(&sections[NAMES], image->names.data, image->names.size);
	make_dwarf(image, sections);
	for (int i = 0; i < SECTIONS; i++)
		add_name(&sections[SECTION_NAMES], section_names[i]);
	for (int i = TEXT; i < SECTIONS; name_at += strlen(section_names[i++]) + 1) {
		Elf64_Shdr header = describe_section(image, i);

		buffer_add_zeros(out, -out->size % 8);
		if (i == NOTE) {
			id = id_derive(out->data, out->size);
			buffer_add(&sections[i],
				   &(Elf64_Nhdr){ sizeof("GNU"), id.size, NT_GNU_BUILD_ID },
				   sizeof(Elf64_Nhdr));
			add_name(&sections[i], "GNU");
			buffer_add(&sections[i], id.bytes, id.size);
		}
		header.sh_name = name_at;
		header.sh_offset = header.sh_offset ?: out->size;
		header.sh_size += sections[i].size;
		buffer_add(out, sections[i].data, sections[i].size);
		memcpy(out->data + table + i * sizeof(header), &header, sizeof(header));
		buffer_free(&sections[i]);
	}
	return id;
}
