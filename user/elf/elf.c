// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/elf.h"

#include <fnmatch.h>
#include <string.h>

#include "base/io.h"
#include "elf/sections.h"

#define MAX_NOTE_BYTES (4 * MIB) /* read from one file, in all */

static uint64_t reach_of(uint64_t offset, uint64_t size)
{
	return offset + size < offset ? UINT64_MAX : offset + size;
}

static void read_notes(Elf *elf, uint64_t offset, uint64_t size, uint64_t align, uint64_t *budget,
		       struct elf_info *info)
{
	if (info->id.size || size > *budget || offset > INT64_MAX)
		return;
	*budget -= size;

	Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)offset, size,
					       align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t name, contents;
	GElf_Nhdr note;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &contents));) {
		const char *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && note.n_descsz &&
		    !memcmp(bytes + name, "GNU", 4)) {
			info->id = id_from_bytes(bytes + contents, note.n_descsz);
			info->id_note = offset + name - sizeof(note);
			return;
		}
	}
}

static void read_segments(Elf *elf, const GElf_Ehdr *header, uint64_t *budget,
			  struct elf_info *info)
{
	GElf_Phdr segment;

	for (int i = 0; i < header->e_phnum && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(elf, segment.p_offset, segment.p_filesz, segment.p_align, budget,
				   info);
		if (segment.p_type != PT_LOAD || info->load_count == ELF_MAX_LOADS)
			continue;
		info->loads[info->load_count++] =
			(struct elf_load){ segment.p_offset, segment.p_vaddr, segment.p_filesz,
					   segment.p_flags & PF_X };
		info->size = MAX(info->size, reach_of(segment.p_offset, segment.p_filesz));
	}
}

/* Returns whether the section table is there, rather than cut off or blank. */
static bool read_sections(const struct elf_view *view, uint64_t *budget, struct elf_info *info)
{
	bool has_names = false;

	FOR_EACH_SECTION(section, view) {
		const GElf_Shdr *header = &section.header;

		if (header->sh_type == SHT_NOTE)
			read_notes(view->elf, header->sh_offset, header->sh_size,
				   header->sh_addralign, budget, info);
		if (header->sh_type != SHT_NOBITS)
			info->size = MAX(info->size, reach_of(header->sh_offset, header->sh_size));
		has_names |= header->sh_type == SHT_STRTAB;
		info->perf_reads_id |=
			info->id.size && info->id.size % 4 == 0 &&
			info->id_note - header->sh_offset < header->sh_size &&
			!fnmatch(".note?(s|.gnu.build-id)", section.name, FNM_EXTMATCH);
	}
	return has_names;
}

void elf_inspect(int fd, uint64_t size, struct elf_info *info)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);
	const GElf_Ehdr *header = &view.header;
	uint64_t budget = MAX_NOTE_BYTES;

	*info = (struct elf_info){ view.elf	    ? ELF_VALID
				   : view.has_magic ? ELF_MALFORMED
						    : ELF_NONE };
	if (!view.elf)
		return;
	info->size = reach_of(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize);
	read_segments(view.elf, header, &budget, info);

	info->has_sections = read_sections(&view, &budget, info);
	info->whole = info->size <= size && (info->has_sections || !header->e_shnum);
	if (!info->whole && !info->id.size)
		info->kind = ELF_MALFORMED;
}

bool elf_has_offset(const struct elf_info *info, uint64_t offset, bool executable)
{
	for (size_t i = 0; i < info->load_count; i++) {
		const struct elf_load *load = &info->loads[i];

		if ((load->executable || !executable) &&
		    offset >= load->offset - load->offset % getpagesize() &&
		    offset < reach_of(load->offset, load->size))
			return true;
	}
	return false;
}

/* Both links start with a name. Returns the section's contents, if there is room after that. */
static const Elf_Data *read_link(const struct elf_view *view, const char *section_name, char *name,
				 size_t capacity)
{
	struct section section;
	const Elf_Data *data = section_find(view, section_name, &section)
				       ? section_data(view, elf_ndxscn(section.handle), 64 * KIB)
				       : nullptr;

	if (!data || strnlen(data->d_buf, data->d_size) + 1 >= MIN(data->d_size, capacity))
		return nullptr;
	strcpy(name, data->d_buf);
	return data;
}

static void read_whole_id(int fd, struct elf_links *links)
{
	uint8_t bytes[sizeof(links->id) / 2];
	struct elf_info info;
	Elf64_Nhdr note;

	elf_inspect(fd, UINT64_MAX, &info);
	if (!info.id.size || !pread_all(fd, &note, sizeof(note), info.id_note) ||
	    note.n_descsz > sizeof(bytes) ||
	    !pread_all(fd, bytes, note.n_descsz, info.id_note + sizeof(note) + sizeof("GNU")))
		return;
	for (size_t i = 0; i < note.n_descsz; i++)
		sprintf(links->id + 2 * i, "%02x", bytes[i]);
}

void elf_read_links(int fd, struct elf_links *links)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);

	*links = (struct elf_links){};
	read_whole_id(fd, links);

	const Elf_Data *debug = read_link(&view, DEBUGLINK_SECTION, links->debug, NAME_MAX);
	const Elf_Data *dwz = read_link(&view, ALTLINK_SECTION, links->dwz, PATH_MAX);
	size_t crc_at = roundup(strlen(links->debug) + 1, 4), id_at = strlen(links->dwz) + 1;

	if (debug && crc_at + sizeof(links->crc) <= debug->d_size)
		memcpy(&links->crc, (const char *)debug->d_buf + crc_at, sizeof(links->crc));
	if (dwz)
		links->dwz_id =
			id_from_bytes((const char *)dwz->d_buf + id_at, dwz->d_size - id_at);
}

bool elf_has_dynamic_name(int fd, const char *name)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);
	struct section section;
	const Elf_Data *names =
		section_find(&view, ".dynstr", &section)
			? section_data(&view, elf_ndxscn(section.handle), MAX_TABLE_SIZE)
			: nullptr;

	return names && memmem(names->d_buf, names->d_size, name, strlen(name) + 1);
}
