// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/sections.h"

#include <string.h>

#define MAX_NAMES_SIZE (4 * MIB)

/*
 * libelf allocates for every section that a header claims, so the header is judged alone first. No
 * linked file needs the extended counts.
 */
static struct elf_view open_view(int fd, Elf_Cmd command)
{
	struct elf_view view = { .fd = fd };
	Elf64_Ehdr bytes = {};

	view.has_magic =
		pread(fd, &bytes, sizeof(bytes), 0) >= SELFMAG && !memcmp(&bytes, ELFMAG, SELFMAG);

	Elf *alone = view.has_magic ? elf_memory((char *)&bytes, sizeof(bytes)) : nullptr;

	if (alone && gelf_getehdr(alone, &view.header) && view.header.e_phnum != PN_XNUM &&
	    (view.header.e_shnum || !view.header.e_shoff))
		view.elf = elf_begin(fd, command, nullptr);
	elf_end(alone);
	return view;
}

struct elf_view elf_view_open(int fd)
{
	return open_view(fd, ELF_C_READ);
}

struct elf_view elf_view_map(int fd)
{
	return open_view(fd, ELF_C_READ_MMAP_PRIVATE);
}

void elf_view_close(struct elf_view *view)
{
	elf_end(TAKE_PTR(view->elf));
}

Elf_Data *section_data(const struct elf_view *view, size_t index, uint64_t most)
{
	Elf_Scn *handle = elf_getscn(view->elf, index);
	GElf_Shdr header;

	if (!handle || !gelf_getshdr(handle, &header) || header.sh_size > most)
		return nullptr;

	Elf_Data *data = elf_getdata(handle, nullptr);

	return data && data->d_buf && data->d_size ? data : nullptr;
}

bool section_next(const struct elf_view *view, struct section *section)
{
	section->handle = view->elf ? elf_nextscn(view->elf, section->handle) : nullptr;
	if (!section->handle || !gelf_getshdr(section->handle, &section->header))
		return false;

	const Elf_Data *names = section_data(view, view->header.e_shstrndx, MAX_NAMES_SIZE);
	bool has_name = names && section->header.sh_name < names->d_size &&
			!((const char *)names->d_buf)[names->d_size - 1];

	section->name = has_name ? (const char *)names->d_buf + section->header.sh_name : "";
	return true;
}

bool section_find(const struct elf_view *view, const char *name, struct section *section)
{
	for (*section = (struct section){}; section_next(view, section);) {
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return true;
	}
	return false;
}

__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}
