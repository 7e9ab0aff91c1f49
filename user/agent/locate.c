// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/locate.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>

#include "agent/embedded.h"
#include "agent/open.h"
#include "agent/same_file.h"
#include "base/proc.h"

#define MAX_DESCRIPTORS_TRIED 4096

struct search {
	const struct request *request;
	struct located *located;
	uint32_t task;
};

void located_close(struct located *located)
{
	file_close(&located->file);
}

static enum outcome classify(const struct request *request, const struct located *located)
{
	const struct elf_info *elf = &located->elf;

	/* What is appended to an ELF file is not part of it. */
	if (elf->kind == ELF_NONE ||
	    (elf->whole && request->mapped.offset - located->base >= elf->size))
		return OUTCOME_NOT_ELF;
	if (elf->id.size)
		return OUTCOME_ID_FROM_LOADER;
	if (elf->kind == ELF_MALFORMED)
		return OUTCOME_MALFORMED;
	return elf->load_count ? OUTCOME_NO_NOTE : OUTCOME_NOT_ELF;
}

static void settle(struct located *located, enum outcome outcome)
{
	located->outcome = outcome;
	if (outcome != OUTCOME_ID_FROM_LOADER && outcome != OUTCOME_NO_NOTE &&
	    outcome != OUTCOME_PENDING)
		file_close(&located->file);
}

static enum outcome inspect(const struct request *request, struct located *located)
{
	const struct open_file *file = &located->file;
	struct statfs system;

	if (!fstatfs(file->fd, &system) && system.f_type == HUGETLBFS_MAGIC)
		return OUTCOME_NOT_ELF;
	elf_inspect(file->fd, file->status.st_size, &located->elf);
	if (request->mapped.offset &&
	    !elf_has_offset(&located->elf, request->mapped.offset, request->executable))
		return OUTCOME_PENDING;
	if (request->own_id.size && located->elf.id.size &&
	    !id_equal(&located->elf.id, &request->own_id))
		return OUTCOME_CHANGED;
	return classify(request, located);
}

void locate_embedded(const struct request *request, struct located *located)
{
	AUTO_FILE struct open_file inner = NO_FILE;

	if (located->outcome != OUTCOME_PENDING)
		return;
	embedded_find(&located->file, request, &inner, &located->base);
	if (!file_is_untouched(&located->file)) {
		settle(located, OUTCOME_CHANGED);
		return;
	}
	if (inner.fd >= 0) {
		file_share(&located->file, &inner);
		elf_inspect(inner.fd, inner.status.st_size, &located->elf);
	}
	settle(located, classify(request, located));
}

/* A size that is known rules out most other files before they are opened. */
static bool has_size(const struct request *request, uint64_t inode, uint64_t size)
{
	return !request->file.ctime || size == request->file.size || inode == request->file.inode;
}

static bool has_inode_or_size(const struct request *request, uint64_t inode, uint64_t size)
{
	return inode == request->file.inode || (request->file.ctime && size == request->file.size);
}

/* Takes over `path`. Returns whether the search is over. */
static bool try_path(const struct search *search, enum route route, char *path)
{
	const struct request *request = search->request;
	struct located *located = search->located;
	AUTO_FREE char *owned [[maybe_unused]] = path;
	int result = open_for(request, path, route == BY_EXE ? has_inode_or_size : has_size,
			      &located->file);

	if (result == -EACCES && located->outcome == OUTCOME_GONE)
		located->outcome = OUTCOME_DENIED;
	if (result)
		return false;

	enum likeness likeness = compare_with_mapped(request, &located->file, route, path);

	if (likeness == OTHER_FILE || likeness == CHANGED_FILE) {
		settle(located, likeness == CHANGED_FILE ? OUTCOME_CHANGED : located->outcome);
		return false;
	}

	enum outcome outcome = inspect(request, located);

	located->if_not_mapped_again = likeness == SAME_IF_NOT_MAPPED_AGAIN;
	if (located->elf.kind != ELF_NONE)
		located->sketch = request->sketch.tail ? request->sketch
						       : sketch_take(located->file.fd,
								     located->file.status.st_size);
	/* Asked after the reading, so that it covers a change during it. */
	settle(located, file_is_untouched(&located->file) ? outcome : OUTCOME_CHANGED);
	return true;
}

static bool try_range(const struct search *search, uint64_t start, uint64_t end)
{
	return try_path(
		search, BY_MAPPING,
		format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, search->task, start, end));
}

/* The mapping may have been split or moved since. */
static bool try_other_range(const struct search *search)
{
	struct mapping other = mapping_of_inode(search->request);

	return other.has_file && try_range(search, other.start, other.end);
}

/* Without the right to use map_files, this is the only way to a memfd or a deleted library. */
static bool try_descriptor(void *context, int fd)
{
	const struct search *search = context;

	return fd >= 0 &&
	       try_path(search, BY_DESCRIPTOR, format("/proc/%u/fd/%d", search->task, fd));
}

/* The path comes first: the other ways hold the process's memory, and so its files, for a moment.
 */
static bool try_task(struct search *search, uint32_t task)
{
	const struct request *request = search->request;

	search->task = task;
	return try_path(search, BY_ROOT, format("/proc/%u/root%s", task, request->path)) ||
	       try_range(search, request->mapped.start, request->mapped.end) ||
	       try_path(search, BY_EXE, format("/proc/%u/exe", task)) || try_other_range(search) ||
	       visit_descriptors((pid_t)task, request->path, MAX_DESCRIPTORS_TRIED, try_descriptor,
				 search);
}

void locate(const struct request *request, struct located *located)
{
	struct search search = { request, located };

	*located = NOT_LOCATED;
	if (request->unreachable)
		located->outcome = OUTCOME_NO_ANSWER;
	else if (!try_task(&search, request->pid) &&
		 (request->tid == request->pid || !try_task(&search, request->tid)))
		try_path(&search, BY_PATH, must(strdup(request->path)));
}
