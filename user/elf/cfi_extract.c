// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/cfi_extract.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/buffer.h"
#include "base/io.h"
#include "base/text.h"
#include "elf/elf.h"
#include "elf/sections.h"

#define MAX_CFI_SIZE (256 * MIB)

static const char *const with_contents[] = { ".eh_frame", ".eh_frame_hdr", ".debug_frame",
					     ".zdebug_frame", nullptr };
static const char *const with_place[] = { ".text",	".init",    ".fini", ".plt",
					  ".plt.got",	".plt.sec", ".iplt", ".gopclntab",
					  ".PyRuntime", nullptr };

struct part {
	GElf_Shdr header;
	int fd; /* has the contents, or is -1 */
};

struct extract {
	struct part parts[16];
	size_t count;
	struct buffer names;
	GElf_Phdr loads[ELF_MAX_LOADS], index;
	size_t load_count;
};

static bool has_part(const struct extract *extract, const char *name)
{
	return memmem(extract->names.data, extract->names.size, name, strlen(name) + 1);
}

static void add_part(struct extract *extract, const char *name, const GElf_Shdr *header, int fd)
{
	if (extract->count == ARRAY_SIZE(extract->parts) || has_part(extract, name) ||
	    (fd >= 0 && (header->sh_type == SHT_NOBITS || header->sh_size > MAX_CFI_SIZE)))
		return;
	extract->parts[extract->count++] = (struct part){
		.header = { .sh_name = extract->names.size,
			    .sh_type = fd < 0 ? SHT_NOBITS : SHT_PROGBITS,
			    .sh_flags = header->sh_flags & (SHF_ALLOC | SHF_COMPRESSED),
			    .sh_addr = header->sh_addr,
			    .sh_offset = header->sh_offset,
			    .sh_size = header->sh_size },
		.fd = fd,
	};
	buffer_add(&extract->names, name, strlen(name) + 1);
}

static void add_sections(struct extract *extract, const struct elf_view *view)
{
	FOR_EACH_SECTION(section, view) {
		if (text_is_among(section.name, with_contents))
			add_part(extract, section.name, &section.header, view->fd);
		else if (text_is_among(section.name, with_place))
			add_part(extract, section.name, &section.header, -1);
		else if (!strcmp(section.name, ".go.buildinfo"))
			add_part(extract, ".gopclntab", &section.header, -1);
	}
}

static void read_segments(struct extract *extract, const struct elf_view *view)
{
	GElf_Phdr segment;

	for (int i = 0; i < view->header.e_phnum && gelf_getphdr(view->elf, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME)
			extract->index = segment;
		if (segment.p_type == PT_LOAD && extract->load_count < ELF_MAX_LOADS)
			extract->loads[extract->load_count++] = segment;
	}
}

/* With no section table, the index says where the frames start, and their segment where they end.
 */
static void add_indexed_frames(struct extract *extract, int fd)
{
	const GElf_Phdr *index = &extract->index;
	struct {
		uint8_t version, encoding, other_encodings[2];
		int32_t distance;
	} head;

	if (!index->p_filesz || !pread_all(fd, &head, sizeof(head), index->p_offset) ||
	    head.encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
		return;
	add_part(extract, ".eh_frame_hdr",
		 &(GElf_Shdr){ .sh_addr = index->p_vaddr,
			       .sh_offset = index->p_offset,
			       .sh_size = index->p_filesz },
		 fd);
	for (const GElf_Phdr *load = extract->loads; load < extract->loads + extract->load_count;
	     load++) {
		uint64_t address = index->p_vaddr + 4 + head.distance,
			 into = address - load->p_vaddr;

		if (into < load->p_filesz)
			add_part(extract, ".eh_frame",
				 &(GElf_Shdr){ .sh_addr = address,
					       .sh_offset = load->p_offset + into,
					       .sh_size = load->p_filesz - into },
				 fd);
	}
}

/* The contents go from file to file, and libelf writes only the headers around them. */
static bool add_section(Elf *out, int out_fd, GElf_Shdr header, int from, uint64_t *end)
{
	Elf_Scn *section = elf_newscn(out);
	uint64_t source = TAKE(header.sh_offset, *end);

	if (header.sh_type != SHT_NOBITS)
		*end = roundup(*end + header.sh_size, 8);
	if (from >= 0 &&
	    (lseek(out_fd, (off_t)header.sh_offset, SEEK_SET) < 0 ||
	     copy_bytes(out_fd, from, source, header.sh_size) != (int64_t)header.sh_size))
		return false;
	return section && gelf_update_shdr(section, &header);
}

static bool write_extract(const struct extract *extract, GElf_Ehdr header, Elf *out, int fd)
{
	uint64_t end = sizeof(header) + extract->load_count * sizeof(GElf_Phdr);
	bool fine = gelf_newehdr(out, header.e_ident[EI_CLASS]) &&
		    gelf_newphdr(out, extract->load_count);

	for (size_t i = 0; fine && i < extract->load_count; i++)
		fine = gelf_update_phdr(out, (int)i, (GElf_Phdr *)&extract->loads[i]);
	for (size_t i = 0; fine && i < extract->count; i++)
		fine = add_section(out, fd, extract->parts[i].header, extract->parts[i].fd, &end);
	fine = fine && !pwrite_all(fd, extract->names.data, extract->names.size, end) &&
	       add_section(out, fd,
			   (GElf_Shdr){ .sh_type = SHT_STRTAB, .sh_size = extract->names.size }, -1,
			   &end);
	header.e_phoff = sizeof(header);
	header.e_phnum = extract->load_count;
	header.e_shoff = end;
	header.e_shstrndx = extract->count + 1;
	elf_flagelf(out, ELF_C_SET, ELF_F_LAYOUT);
	return fine && gelf_update_ehdr(out, &header) && elf_update(out, ELF_C_WRITE) > 0;
}

int cfi_extract(int fd, int debug_fd)
{
	AUTO_VIEW struct elf_view view = elf_view_open(fd);
	AUTO_VIEW struct elf_view debug = elf_view_open(debug_fd);
	struct extract extract = {};

	if (!view.elf)
		return -1;
	buffer_add_zeros(&extract.names, 1);
	read_segments(&extract, &view);
	add_sections(&extract, &view);
	if (!has_part(&extract, ".eh_frame"))
		add_indexed_frames(&extract, fd);
	add_sections(&extract, &debug);

	AUTO_CLOSE int copy = memfd_create("bidrec-cfi", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	Elf *out = elf_begin(copy, ELF_C_WRITE, nullptr);
	bool written = out && write_extract(&extract, view.header, out, copy);

	elf_end(out);
	buffer_free(&extract.names);
	if (!written || fcntl(copy, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE))
		return -1;
	return TAKE_FD(copy);
}

bool cfi_is_scant(int fd)
{
	const uint64_t start_files = 512, usual_share = 64;
	AUTO_VIEW struct elf_view view = elf_view_open(fd);
	struct section frames, text;

	if (section_find(&view, ".debug_frame", &frames) || !section_find(&view, ".text", &text))
		return false;
	return !section_find(&view, ".eh_frame", &frames) ||
	       frames.header.sh_size < start_files + text.header.sh_size / usual_share;
}
