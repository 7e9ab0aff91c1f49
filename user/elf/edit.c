// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/edit.h"

#include <errno.h>
#include <lzma.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include "base/io.h"
#include "base/progress.h"
#include "elf/elf.h"
#include "elf/sections.h"

#define MAX_DEBUGDATA_SIZE (128 * MIB) /* packed, unpacked, and the decoder's memory */
#define MAX_DEBUGDATA_SECTIONS 256

/* libelf would read all of a file to write any of it, so the section table is written here. */
struct editor {
	struct elf_view view;
	uint64_t end;
	GElf_Shdr *sections; /* grown by APPEND */
	size_t count;
	struct buffer names;
	int result;
};

static bool is_64(const struct elf_view *view)
{
	return view->header.e_ident[EI_CLASS] == ELFCLASS64;
}

static void write_at(struct editor *editor, const void *data, size_t size, uint64_t offset)
{
	editor->result = editor->result ?: pwrite_all(editor->view.fd, data, size, offset);
}

static uint64_t append(struct editor *editor, const void *data, size_t size)
{
	uint64_t offset = roundup(editor->end, 8);

	write_at(editor, data, size, offset);
	editor->end = offset + size;
	return offset;
}

static void add_section(struct editor *editor, const char *name, GElf_Shdr header)
{
	header.sh_name = editor->names.size;
	buffer_add(&editor->names, name, strnlen(name, NAME_MAX));
	buffer_add_zeros(&editor->names, 1);
	*APPEND(editor->sections, editor->count) = header;
}

/* The index of the section with this name, or 0. */
static size_t find_section(const struct editor *editor, const char *name)
{
	for (size_t i = 1; i < editor->count; i++) {
		if (!strcmp((const char *)editor->names.data + editor->sections[i].sh_name, name))
			return i;
	}
	return 0;
}

/* Gives a section, which is added if it is not there, new contents. Returns its index. */
static size_t set_section(struct editor *editor, const char *name, GElf_Shdr header,
			  const void *data, size_t size)
{
	size_t index = find_section(editor, name) ?: editor->count;

	if (index == editor->count)
		add_section(editor, name, header);
	header.sh_name = editor->sections[index].sh_name;
	header.sh_offset = append(editor, data, size);
	header.sh_size = size;
	editor->sections[index] = header;
	return index;
}

static void set_id(struct editor *editor, const struct elf_info *info, const struct build_id *id)
{
	const Elf64_Nhdr head = { sizeof("GNU"), id->size, NT_GNU_BUILD_ID };
	const uint32_t no_type = 0;
	AUTO_BUFFER struct buffer note = {};

	if (info->id.size)
		write_at(editor, &no_type, sizeof(no_type),
			 info->id_note + offsetof(Elf64_Nhdr, n_type));
	buffer_add(&note, &head, sizeof(head));
	buffer_add(&note, "GNU", sizeof("GNU"));
	buffer_add(&note, id->bytes, sizeof(id->bytes));
	set_section(editor, ".note.gnu.build-id",
		    (GElf_Shdr){ .sh_type = SHT_NOTE, .sh_addralign = 4 }, note.data, note.size);
}

static void hide_symtab(struct editor *editor)
{
	for (size_t i = 0; i < editor->count; i++) {
		if (editor->sections[i].sh_type == SHT_SYMTAB)
			editor->sections[i].sh_type = SHT_PROGBITS;
	}
}

static void set_dwz_name(struct editor *editor, const char *name)
{
	struct section section;
	const Elf_Data *old = section_find(&editor->view, ALTLINK_SECTION, &section)
				      ? section_data(&editor->view, elf_ndxscn(section.handle), MIB)
				      : nullptr;
	AUTO_BUFFER struct buffer link = {};

	if (!old)
		return;

	size_t old_length = strnlen(old->d_buf, old->d_size);

	buffer_add(&link, name, strlen(name));
	buffer_add(&link, (const char *)old->d_buf + old_length, old->d_size - old_length);
	set_section(editor, ALTLINK_SECTION, section.header, link.data, link.size);
}

/* Returns a memfd with what an xz stream holds, or -1. */
static int decode_xz(const Elf_Data *packed)
{
	AUTO_CLOSE int fd = memfd_create("bidrec-debugdata", MFD_CLOEXEC);
	AUTO(lzma_end)
	lzma_stream stream = { .next_in = packed->d_buf, .avail_in = packed->d_size };
	lzma_ret result = lzma_stream_decoder(&stream, MAX_DEBUGDATA_SIZE, 0);
	uint8_t piece[64 * KIB];

	while (result == LZMA_OK && stream.total_out <= MAX_DEBUGDATA_SIZE) {
		stream.next_out = piece;
		stream.avail_out = sizeof(piece);
		result = lzma_code(&stream, LZMA_FINISH);
		if (write_all(fd, piece, sizeof(piece) - stream.avail_out))
			return -1;
		progress_note();
	}
	return result == LZMA_STREAM_END ? TAKE_FD(fd) : -1;
}

/* The inner file has a section table of its own, so its symbols are given this file's numbers. */
static void adopt_symtab(struct editor *editor, const struct elf_view *inner,
			 const struct section *table)
{
	Elf_Data *symbols = section_data(inner, elf_ndxscn(table->handle), MAX_TABLE_SIZE);
	const Elf_Data *names = section_data(inner, table->header.sh_link, MAX_TABLE_SIZE);
	uint16_t own_index[MAX_DEBUGDATA_SECTIONS] = {};
	GElf_Shdr header = table->header;
	GElf_Sym symbol;

	if (!symbols || !names || inner->header.e_shnum > MAX_DEBUGDATA_SECTIONS ||
	    is_64(inner) != is_64(&editor->view))
		return;
	FOR_EACH_SECTION(section, inner)
		own_index[elf_ndxscn(section.handle)] = find_section(editor, section.name);
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (symbol.st_shndx < MAX_DEBUGDATA_SECTIONS)
			symbol.st_shndx = own_index[symbol.st_shndx];
		gelf_update_sym(symbols, i, &symbol);
	}
	header.sh_link = set_section(editor, ".strtab", (GElf_Shdr){ .sh_type = SHT_STRTAB },
				     names->d_buf, names->d_size);
	set_section(editor, ".symtab", header, symbols->d_buf, symbols->d_size);
}

/* Damaged contents leave the file with the symbols that it has. */
static void unpack_debugdata(struct editor *editor)
{
	const Elf_Data *packed = section_data(
		&editor->view, find_section(editor, DEBUGDATA_SECTION), MAX_DEBUGDATA_SIZE);
	AUTO_CLOSE int fd = packed ? decode_xz(packed) : -1;
	AUTO_VIEW struct elf_view inner = elf_view_open(fd);
	struct section table;

	if (section_find(&inner, ".symtab", &table) && table.header.sh_type == SHT_SYMTAB)
		adopt_symtab(editor, &inner, &table);
}

static void write_narrow_table(struct editor *editor, size_t names_index)
{
	AUTO_FREE Elf32_Shdr *table = NEW_ARRAY(Elf32_Shdr, editor->count);
	Elf32_Ehdr header = *elf32_getehdr(editor->view.elf);

	for (size_t i = 0; i < editor->count; i++) {
		const GElf_Shdr *wide = &editor->sections[i];

		table[i] = (Elf32_Shdr){ wide->sh_name,	  wide->sh_type,   wide->sh_flags,
					 wide->sh_addr,	  wide->sh_offset, wide->sh_size,
					 wide->sh_link,	  wide->sh_info,   wide->sh_addralign,
					 wide->sh_entsize };
	}
	header.e_shoff = append(editor, table, editor->count * sizeof(*table));
	header.e_shentsize = sizeof(*table);
	header.e_shnum = editor->count;
	header.e_shstrndx = names_index;
	write_at(editor, &header, sizeof(header), 0);
}

static void write_table(struct editor *editor)
{
	GElf_Ehdr header = editor->view.header;
	/* The old names may share a section with those of symbols. */
	const char *name = ".bidrec.shstrtab";

	if (!find_section(editor, name))
		add_section(editor, name, (GElf_Shdr){});
	header.e_shstrndx = set_section(editor, name, (GElf_Shdr){ .sh_type = SHT_STRTAB },
					editor->names.data, editor->names.size);
	if (!is_64(&editor->view)) {
		write_narrow_table(editor, header.e_shstrndx);
		return;
	}
	header.e_shoff = append(editor, editor->sections, editor->count * sizeof(GElf_Shdr));
	header.e_shentsize = sizeof(GElf_Shdr);
	header.e_shnum = editor->count;
	write_at(editor, &header, sizeof(header), 0);
}

static void close_editor(struct editor *editor)
{
	elf_view_close(&editor->view);
	buffer_free(&editor->names);
	free(editor->sections);
}

int elf_edit(int fd, uint64_t size, const struct elf_edits *edits)
{
	const int spare_sections = 8;

	if (!edits->id && !edits->hide_symtab && !edits->unpack_debugdata && !edits->dwz_name)
		return 0;

	AUTO(close_editor) struct editor editor = { elf_view_open(fd), size };
	const GElf_Ehdr *header = &editor.view.header;
	struct elf_info info;

	elf_inspect(fd, size, &info);
	if (!info.whole || !editor.view.elf || !gelf_getehdr(editor.view.elf, &(GElf_Ehdr){}) ||
	    header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_shnum >= SHN_LORESERVE - spare_sections)
		return -ENOEXEC;
	add_section(&editor, "", (GElf_Shdr){});
	FOR_EACH_SECTION(section, &editor.view)
		add_section(&editor, section.name, section.header);
	if (edits->id)
		set_id(&editor, &info, edits->id);
	if (edits->hide_symtab)
		hide_symtab(&editor);
	if (edits->unpack_debugdata)
		unpack_debugdata(&editor);
	if (edits->dwz_name)
		set_dwz_name(&editor, edits->dwz_name);
	write_table(&editor);
	return editor.result;
}
