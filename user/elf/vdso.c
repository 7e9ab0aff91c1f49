// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/vdso.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/io.h"
#include "elf/elf.h"

int vdso_copy(void)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	AUTO_CLOSE int copy = image ? memfd_create("bidrec-vdso", MFD_CLOEXEC) : -1;

	/* Its section table comes last. */
	if (copy < 0 ||
	    write_all(copy, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize))
		return -1;
	return TAKE_FD(copy);
}

struct build_id vdso_id(void)
{
	AUTO_CLOSE int copy = vdso_copy();
	struct elf_info elf;

	elf_inspect(copy, UINT64_MAX, &elf);
	return elf.id;
}
