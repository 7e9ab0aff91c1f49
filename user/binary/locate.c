// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/proc.h"

#define EMBEDDED_REACH (256 * MIB)
#define MAX_DESCRIPTORS_TRIED 4096

/* How a candidate was reached. */
enum route {
	BY_MAPPING, /* /proc/PID/map_files or exe: the process has it mapped now */
	BY_TARGET,  /* the process's root or descriptors */
	BY_PATH,
};

struct search {
	const struct request *request;
	struct located *located;
};

void located_close(struct located *located)
{
	close_fd(&located->fd);
}

bool located_is_untouched(const struct located *located)
{
	struct stat now;

	return located->is_copy ||
	       (!fstat(located->fd, &now) && now.st_size == located->status.st_size &&
		timespec_ns(now.st_mtim) == timespec_ns(located->status.st_mtim));
}

int open_regular(int directory, const char *path, int flags, struct stat *status)
{
	AUTO_CLOSE int handle = openat(directory, path, O_PATH | O_CLOEXEC | flags);

	if (handle < 0 || fstat(handle, status))
		return -errno;
	if (!S_ISREG(status->st_mode) || !status->st_size)
		return -ENOEXEC;

	AUTO_FREE char *link = format("/proc/self/fd/%d", handle);
	/* O_NONBLOCK, so that a lease on it cannot hold the open. */
	int fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	/* In a root with no /proc, the path is all there is. The caller judges what it leads to
	 * now. */
	if (fd < 0 && errno == ENOENT) {
		fd = openat(directory, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags);
		fstat(fd, status);
	}

	return fd < 0 ? -errno : fd;
}

struct mapping_query {
	uint64_t address, inode; /* either one to match */
	struct mapping found;
};

static bool match_mapping(void *context, const struct mapping *mapping)
{
	struct mapping_query *query = context;

	if (mapping->has_file && (query->address ? mapping->start == query->address
						 : mapping->file.inode == query->inode))
		query->found = *mapping;
	return !query->found.has_file;
}

static struct mapping mapping_of_inode(const struct request *request)
{
	struct mapping_query query = { .inode = request->file.inode };

	if (proc_mappings((pid_t)request->pid, match_mapping, &query))
		proc_mappings((pid_t)request->tid, match_mapping, &query);
	return query.found;
}

/* On overlayfs and btrfs, stat gives other numbers than a mapping has. So map it, and look. */
static bool maps_as(int fd, const struct file_key *key)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	struct mapping_query query = { .address = (uintptr_t)page };

	if (page == MAP_FAILED)
		return false;
	proc_mappings(getpid(), match_mapping, &query);
	munmap(page, 1);
	return query.found.file.device == key->device && query.found.file.inode == key->inode;
}

static bool has_version(const struct stat *status, const struct file_key *key)
{
	return timespec_ns(status->st_ctim) == key->ctime && (uint64_t)status->st_size == key->size;
}

static bool is_same_file(int fd, const struct stat *status, const struct file_key *key,
			 enum route route)
{
	bool same_inode = status->st_ino == key->inode;
	struct statfs system;

	if (same_inode &&
	    kernel_device(major(status->st_dev), minor(status->st_dev)) == key->device)
		return true;
	if (route == BY_MAPPING && has_version(status, key))
		return true;
	/* The kernel may have named the file of an overlay's layer, which cannot be opened. */
	if (same_inode && (route != BY_PATH || has_version(status, key)) && !fstatfs(fd, &system) &&
	    system.f_type == OVERLAYFS_SUPER_MAGIC)
		return true;
	return maps_as(fd, key);
}

/* File times come from a clock that moves in steps. */
static uint64_t time_step(const struct stat *status)
{
	struct timespec tick;

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return status->st_ctim.tv_nsec ? 2 * timespec_ns(tick) : 2 * SECOND;
}

/* Inodes are reused and files are rewritten in place, so the same numbers are not enough. */
static bool is_unchanged(const struct request *request, const struct stat *status, enum route route)
{
	uint64_t changed = timespec_ns(status->st_ctim), step = time_step(status);
	bool from_the_future = changed > clock_read(CLOCK_REALTIME) + step;
	bool same_version = request->file.ctime ? has_version(status, &request->file)
						: changed <= request->time || from_the_future;
	/* Removing a file moves its ctime too. */
	bool only_removed = !status->st_nlink && timespec_ns(status->st_mtim) <= request->time;

	if (same_version && (changed + step <= request->time || from_the_future))
		return true;
	/* A rewrite within one step leaves no trace, so trust it only while it is in use. */
	return (same_version || only_removed) &&
	       (route == BY_MAPPING || mapping_of_inode(request).has_file);
}

/* A private mapping of code, or of an archive's data, may start far into an ELF file inside. */
static uint64_t embedded_reach(int fd, const struct request *request, const struct elf_info *outer)
{
	char magic[2] = "";

	if (request->shared)
		return 0;
	if (request->executable || outer->kind != ELF_NONE ||
	    (pread(fd, magic, 2, 0) == 2 && !memcmp(magic, "PK", 2)))
		return EMBEDDED_REACH;
	return 0;
}

static enum outcome read_elf(const struct request *request, struct located *located)
{
	const struct elf_info *elf = &located->elf;
	uint64_t offset = request->mapped.offset;
	struct statfs system;

	located->base = 0;
	located->is_copy = false;
	if (!fstatfs(located->fd, &system) && system.f_type == HUGETLBFS_MAGIC)
		return OUTCOME_NOT_ELF;
	elf_inspect(located->fd, &located->elf);
	if (!elf_has_offset(elf, offset, request->executable)) {
		int inner =
			elf_extract(located->fd, offset, embedded_reach(located->fd, request, elf),
				    request->executable, &located->base);

		if (inner >= 0) {
			close(TAKE(located->fd, inner));
			located->is_copy = true;
			elf_inspect(located->fd, &located->elf);
		}
	}
	/* What is appended to an ELF file is not part of it. */
	if (elf->kind == ELF_NONE || (elf->whole && offset - located->base >= elf->size))
		return OUTCOME_NOT_ELF;
	if (elf->id.size)
		return OUTCOME_ID_FROM_LOADER;
	if (elf->kind == ELF_MALFORMED)
		return OUTCOME_MALFORMED;
	return elf->load_count ? OUTCOME_NO_NOTE : OUTCOME_NOT_ELF;
}

/* Returns OUTCOME_GONE for a candidate that is another file. */
static enum outcome judge(const struct request *request, int fd, enum route route,
			  struct located *located)
{
	struct stat *status = &located->status;
	bool known = request->id.size;

	if (known ? request->file.ctime && (uint64_t)status->st_size != request->file.size
		  : !is_same_file(fd, status, &request->file, route))
		return OUTCOME_GONE;
	located->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (located->fd < 0)
		return OUTCOME_DENIED;

	enum outcome outcome = read_elf(request, located);

	if (known)
		return id_equal(&located->elf.id, &request->id) ? outcome : OUTCOME_GONE;
	/* Asked after the reading, so that it covers a change during it. */
	return !fstat(fd, status) && is_unchanged(request, status, route) ? outcome
									  : OUTCOME_CHANGED;
}

/* Takes over `path`. Returns whether the search is over. */
static bool try_path(const struct search *search, enum route route, char *path)
{
	struct located *located = search->located;
	AUTO_FREE char *owned = path;
	AUTO_CLOSE int fd = open_regular(AT_FDCWD, owned, 0, &located->status);

	if (fd == -EACCES && route == BY_PATH)
		located->outcome = OUTCOME_DENIED;
	if (fd < 0)
		return false;

	enum outcome outcome = judge(search->request, fd, route, located);

	if (outcome != OUTCOME_ID_FROM_LOADER && outcome != OUTCOME_NO_NOTE)
		close_fd(&located->fd);
	if (outcome == OUTCOME_GONE)
		return false;
	located->outcome = outcome;
	return true;
}

static bool try_range(const struct search *search, uint32_t task, uint64_t start, uint64_t end)
{
	return try_path(search, BY_MAPPING,
			format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, task, start, end));
}

/* The mapping may have been split or moved since. */
static bool try_other_range(const struct search *search, uint32_t task)
{
	struct mapping other = mapping_of_inode(search->request);

	return other.has_file && try_range(search, task, other.start, other.end);
}

/* Without the right to use map_files, this is the only way to a memfd or a deleted library. */
static bool try_descriptors(const struct search *search, uint32_t task)
{
	AUTO_FREE char *folder = format("/proc/%u/fd", task);
	AUTO_CLOSEDIR DIR *dir = opendir(folder);
	const char *path = search->request->path;
	const struct dirent *entry;

	for (int i = 0; dir && i < MAX_DESCRIPTORS_TRIED && (entry = readdir(dir)); i++) {
		char link[PATH_MAX] = "";

		if (readlinkat(dirfd(dir), entry->d_name, link, sizeof(link) - 1) > 0 &&
		    text_starts_with(link, path) &&
		    try_path(search, BY_TARGET, format("%s/%s", folder, entry->d_name)))
			return true;
	}
	return false;
}

static bool try_task(const struct search *search, uint32_t task)
{
	const struct request *request = search->request;

	return try_range(search, task, request->mapped.start, request->mapped.end) ||
	       try_path(search, BY_TARGET, format("/proc/%u/root%s", task, request->path)) ||
	       try_path(search, BY_MAPPING, format("/proc/%u/exe", task)) ||
	       try_other_range(search, task) || try_descriptors(search, task);
}

void locate(const struct request *request, struct located *located)
{
	const struct search search = { request, located };

	*located = (struct located){ OUTCOME_GONE, -1 };
	if (!try_task(&search, request->pid) &&
	    (request->tid == request->pid || !try_task(&search, request->tid)))
		try_path(&search, BY_PATH, must(strdup(request->path)));
}
