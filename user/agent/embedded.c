// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/embedded.h"

#include <elf.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/progress.h"
#include "base/thread.h"
#include "elf/elf.h"

#define MAX_SIZE (512 * MIB)
#define HEAD_SIZE (64 * KIB)
#define MAX_REACH (256 * MIB) /* from a mapping back to the start of its ELF file */
#define LEAST_REACH MIB	      /* when the budget is spent */
#define MAX_HEADERS 64
#define REMEMBERED 32

/* Bytes that may be searched, and that may be copied: this many at once, and more as time passes.
 */
#define BUDGET ((int64_t)GIB)
#define BUDGET_A_SECOND (64 * MIB)

struct budget {
	int64_t spent;
	uint64_t refilled;
};

/* A range of a file, with the ELF file that fills it, or with none if none starts in it. */
struct finding {
	uint64_t outer; /* that file's identity */
	uint64_t start, end;
	struct open_file inner;
};

static struct {
	pthread_mutex_t mutex;
	struct finding findings[REMEMBERED]; /* the latest first */
	size_t count;
	struct budget searching, copying;
} memory = { .mutex = PTHREAD_MUTEX_INITIALIZER };

/* Returns whether anything was left. */
static bool spend(struct budget *budget, uint64_t bytes)
{
	LOCKED(&memory.mutex);
	uint64_t passed = (clock_now() - budget->refilled) / SECOND;

	budget->refilled += passed * SECOND;
	budget->spent = MAX(budget->spent - (int64_t)(passed * BUDGET_A_SECOND), 0);
	if (budget->spent >= BUDGET)
		return false;
	budget->spent += (int64_t)bytes;
	return true;
}

static uint64_t identity_of(const struct open_file *file)
{
	const struct stat *status = &file->status;

	return hash_words(status->st_dev, status->st_ino, timespec_ns(status->st_ctim),
			  status->st_ctim.tv_nsec ? 0 : file->version);
}

static void remember(const struct open_file *outer, uint64_t start, uint64_t end,
		     const struct open_file *inner)
{
	LOCKED(&memory.mutex);
	uint64_t held = 0;

	if (memory.count == REMEMBERED)
		file_close(&memory.findings[--memory.count].inner);
	memmove(memory.findings + 1, memory.findings, memory.count++ * sizeof(struct finding));
	memory.findings[0] = (struct finding){ identity_of(outer), start, end, NO_FILE };
	file_share(&memory.findings[0].inner, inner);
	for (size_t i = 0; i < memory.count; i++) {
		held += memory.findings[i].inner.status.st_size;
		while (held > MAX_SIZE && memory.count > i)
			file_close(&memory.findings[--memory.count].inner);
	}
}

/* The start of a finding that holds an offset, or 0. With `inner`, one that has a file. */
static uint64_t recall(uint64_t outer, uint64_t offset, struct open_file *inner)
{
	LOCKED(&memory.mutex);
	for (const struct finding *at = memory.findings; at < memory.findings + memory.count;
	     at++) {
		if (at->outer != outer || offset < at->start || offset >= at->end ||
		    !inner != (at->inner.fd < 0))
			continue;
		if (inner)
			file_share(inner, &at->inner);
		return at->start;
	}
	return 0;
}

/* libelf cannot start at an offset. The copy grows as each look shows how far the file reaches. */
static int extract(int fd, uint64_t base, const struct request *request)
{
	AUTO_CLOSE int copy = memfd_create("bidrec-embedded", MFD_CLOEXEC);
	struct elf_info info = { .size = HEAD_SIZE };
	uint64_t size = 0;

	while (info.size > size && info.size <= MAX_SIZE &&
	       (spend(&memory.copying, info.size - size) || info.size <= LEAST_REACH)) {
		int64_t copied = copy_bytes(copy, fd, base + size, info.size - size);

		if (copied <= 0)
			break;
		size += copied;
		elf_inspect(copy, size, &info);
		if (!elf_has_offset(&info, request->mapped.offset - base, request->executable))
			return -1;
	}
	return size && !ftruncate(copy, (off_t)MIN(size, info.size)) ? TAKE_FD(copy) : -1;
}

/* A loader maps an ELF file from its start, so data is looked for only there, or in one found. */
void embedded_find(const struct open_file *outer, const struct request *request,
		   struct open_file *inner, uint64_t *base)
{
	const uint64_t offset = request->mapped.offset, page = getpagesize();
	const uint64_t reach = request->executable && !request->shared ? MAX_REACH : 0;
	uint64_t identity = identity_of(outer), empty_from = offset;
	int headers = 0;

	if ((*base = recall(identity, offset, inner)))
		return;
	for (uint64_t at = offset; at && offset - at <= reach && headers < MAX_HEADERS;
	     at -= page) {
		uint64_t searched_from = recall(identity, at, nullptr);
		char magic[SELFMAG] = "";

		progress_note();
		if (searched_from)
			at = searched_from;
		else if ((!spend(&memory.searching, page) && offset - at > LEAST_REACH) ||
			 !pread_all(outer->fd, magic, SELFMAG, at))
			break;
		if (memcmp(magic, ELFMAG, SELFMAG)) {
			empty_from = headers ? empty_from : at;
			continue;
		}
		inner->origin = FILE_COPY;
		if (file_adopt(inner, extract(outer->fd, at, request))) {
			remember(outer, *base = at, at + inner->status.st_size, inner);
			return;
		}
		headers++;
	}
	if (offset - empty_from > LEAST_REACH)
		remember(outer, empty_from, offset + page, &NO_FILE);
}
