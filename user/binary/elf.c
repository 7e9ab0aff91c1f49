// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/elf.h"

#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/io.h"

#define MAX_NOTE_BYTES (4 * MIB) /* read from one file, in all */
#define MAX_EMBEDDED_SIZE (512 * MIB)
#define MAX_EMBEDDED_HEADERS 64
#define EMBEDDED_HEAD_SIZE (64 * KIB)

#define AUTO_ELF AUTO(end_elf)

static void end_elf(Elf **elf)
{
	elf_end(*elf);
}

static uint64_t reach_of(uint64_t offset, uint64_t size)
{
	return offset + size < offset ? UINT64_MAX : offset + size;
}

/*
 * libelf allocates for every section that a header claims, so the header is judged alone first. No
 * linked file needs the extended counts.
 */
static void inspect_header(int fd, GElf_Ehdr *header, struct elf_info *info)
{
	Elf64_Ehdr bytes = { 0 };

	if (pread(fd, &bytes, sizeof(bytes), 0) < SELFMAG || memcmp(&bytes, ELFMAG, SELFMAG))
		return;

	AUTO_ELF Elf *elf = elf_memory((char *)&bytes, sizeof(bytes));
	bool valid = elf && gelf_getehdr(elf, header) && header->e_phnum != PN_XNUM &&
		     (header->e_shnum || !header->e_shoff);

	info->kind = valid ? ELF_VALID : ELF_MALFORMED;
}

static void read_notes(Elf *elf, uint64_t offset, uint64_t size, uint64_t align, uint64_t *budget,
		       struct build_id *id)
{
	if (id->size || size > *budget || offset > INT64_MAX)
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
			*id = id_from_bytes(bytes + contents, note.n_descsz);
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
				   &info->id);
		if (segment.p_type != PT_LOAD || info->load_count == ELF_MAX_LOADS)
			continue;
		info->loads[info->load_count++] =
			(struct elf_load){ segment.p_offset, segment.p_vaddr, segment.p_filesz,
					   segment.p_flags & PF_X };
		info->size = MAX(info->size, reach_of(segment.p_offset, segment.p_filesz));
	}
}

/* Returns whether the section table is there, rather than cut off or blank. */
static bool read_sections(Elf *elf, uint64_t *budget, struct elf_info *info)
{
	bool has_names = false;
	GElf_Shdr section;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &section);) {
		if (section.sh_type == SHT_NOTE)
			read_notes(elf, section.sh_offset, section.sh_size, section.sh_addralign,
				   budget, &info->id);
		if (section.sh_type != SHT_NOBITS)
			info->size = MAX(info->size, reach_of(section.sh_offset, section.sh_size));
		has_names |= section.sh_type == SHT_STRTAB;
	}
	return has_names;
}

void elf_inspect(int fd, struct elf_info *info)
{
	uint64_t budget = MAX_NOTE_BYTES;
	struct stat status;
	GElf_Ehdr header;

	*info = (struct elf_info){ ELF_NONE };
	inspect_header(fd, &header, info);
	if (info->kind != ELF_VALID)
		return;

	AUTO_ELF Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (!elf || fstat(fd, &status)) {
		info->kind = ELF_MALFORMED;
		return;
	}
	info->size = reach_of(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
	read_segments(elf, &header, &budget, info);

	bool has_sections = read_sections(elf, &budget, info);

	info->whole = info->size <= (uint64_t)status.st_size && (has_sections || !header.e_shnum);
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

/* libelf cannot start at an offset. The copy grows as each look shows how far the file reaches. */
static int extract_at(int fd, uint64_t base, uint64_t offset, bool executable)
{
	AUTO_CLOSE int copy = memfd_create("bidrec-embedded", MFD_CLOEXEC);
	struct elf_info info = { .size = EMBEDDED_HEAD_SIZE };
	uint64_t size = 0;

	while (info.size > size && info.size <= MAX_EMBEDDED_SIZE) {
		int64_t copied = copy_bytes(copy, fd, base + size, info.size - size);

		if (copied <= 0)
			break;
		size += copied;
		elf_inspect(copy, &info);
		if (!elf_has_offset(&info, offset - base, executable))
			return -1;
	}
	return size && !ftruncate(copy, (off_t)MIN(size, info.size)) ? TAKE_FD(copy) : -1;
}

int elf_extract(int fd, uint64_t offset, uint64_t reach, bool executable, uint64_t *base)
{
	int headers = 0;

	for (*base = offset; *base && offset - *base <= reach; *base -= getpagesize()) {
		char magic[SELFMAG];

		if (!pread_all(fd, magic, SELFMAG, *base))
			break;
		if (memcmp(magic, ELFMAG, SELFMAG))
			continue;

		int copy = extract_at(fd, *base, offset, executable);

		if (copy >= 0)
			return copy;
		if (++headers == MAX_EMBEDDED_HEADERS)
			break;
	}
	*base = 0;
	return -1;
}

__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}
