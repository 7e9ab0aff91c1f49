// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/cfi_copies.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "agent/debug_files.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "elf/cfi_extract.h"
#include "elf/vdso.h"

#define MAX_VDSO_SIZE (64 * KIB)

struct cfi_copies {
	const struct stores *stores;
	struct staging *staging;
	atomic_ullong last_vdso;
};

struct cfi_copies *cfi_copies_create(const struct stores *stores)
{
	struct cfi_copies *copies = NEW(struct cfi_copies);

	copies->stores = stores;
	copies->staging = staging_create();
	return copies;
}

/* Takes over `fd`. */
static void hold(struct cfi_copies *copies, uint64_t key, int fd)
{
	struct staged staged = NOTHING_STAGED;

	staged.files.binary.origin = FILE_COPY;
	if (file_adopt(&staged.files.binary, fd))
		staging_put(copies->staging, key, &staged);
}

static int extract(const struct cfi_copies *copies, const struct request *request,
		   const struct open_file *file)
{
	AUTO_SYMBOL_FILES struct symbol_files files = NO_SYMBOL_FILES;
	struct index *index = copies->stores->index;

	file_share(&files.binary, file);
	if (cfi_is_scant(file->fd) && index_fingerprint(index, &files.binary, false))
		free(find_debug_files(index, request, &files).path);

	AUTO_CLOSE int copy = cfi_extract(file->fd, files.debug.fd);

	return file_is_untouched(file) ? TAKE_FD(copy) : -1;
}

uint64_t cfi_copies_prepare(struct cfi_copies *copies, const struct request *request,
			    const struct located *located)
{
	const struct stat *status = &located->file.status;
	uint64_t id = hash_bytes(0, &request->own_id, sizeof(request->own_id));

	/* A file that is gone may be in a store. */
	if (located->file.fd < 0)
		return request->own_id.size ? hash_words(id, request->file.size,
							 request->sketch.head, request->sketch.tail)
					    : NO_CFI;

	uint64_t key = hash_words(0, status->st_dev, status->st_ino, status->st_size,
				  timespec_ns(status->st_ctim), timespec_ns(status->st_mtim),
				  located->sketch.head, located->sketch.tail, located->base,
				  hash_bytes(0, &located->elf.id, sizeof(located->elf.id)));
	AUTO_CLOSE int held = staging_peek(copies->staging, key);

	if (held < 0 && !request->may_be_idle)
		hold(copies, key, extract(copies, request, &located->file));
	return key;
}

/* All 32-bit processes have the same, so that of another serves once a process has ended. */
uint64_t cfi_copies_prepare_vdso(struct cfi_copies *copies, const struct request *request)
{
	AUTO_FREE char *path = format("/proc/%u/mem", request->pid);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = MIN(request->mapped.end - request->mapped.start, MAX_VDSO_SIZE);
	AUTO_FREE char *image = must(malloc(size));

	if (!pread_all(memory, image, size, request->mapped.start))
		return copies->last_vdso ?: NO_CFI;

	uint64_t key = hash_bytes(0, image, size);
	AUTO_CLOSE int held = staging_peek(copies->staging, key);
	AUTO_CLOSE int copy = held < 0 ? memfd_create("bidrec-vdso", MFD_CLOEXEC) : -1;

	if (copy >= 0 && !write_all(copy, image, size))
		hold(copies, key, cfi_extract(copy, -1));
	copies->last_vdso = key;
	return key;
}

static int extract_stored(const struct cfi_copies *copies, const struct request *request)
{
	for (int role = 0; role < STORE_ROLES && request->id.size; role++) {
		AUTO_SYMBOL_FILES struct symbol_files entry;

		if (entry_open(&copies->stores->by_role[role], &request->id, &entry))
			return cfi_extract(entry.binary.fd, entry.debug.fd);
	}
	return -1;
}

int cfi_copies_open(struct cfi_copies *copies, const struct request *request)
{
	AUTO_LOCATED struct located located = NOT_LOCATED;
	AUTO_CLOSE int vdso = request->subject == SUBJECT_VDSO ? vdso_copy() : -1;
	int held = staging_peek(copies->staging, request->cfi_key);

	if (held >= 0)
		return held;
	if (request->subject != SUBJECT_FILE)
		return cfi_extract(vdso, -1);
	locate(request, &located);
	locate_embedded(request, &located);
	return located.file.fd >= 0 ? extract(copies, request, &located.file)
				    : extract_stored(copies, request);
}
