// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/same_file.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/proc.h"
#include "base/thread.h"
#include "target/maps.h"

#define SUBVOLUME_INODE 256

struct candidate {
	const struct request *request;
	const struct open_file *file;
	enum route route;
	const char *path;
};

struct mapping_query {
	uint64_t address, inode; /* 0 matches any */
	struct mapping found;
};

static struct {
	pthread_mutex_t mutex;
	int fd;
	uint64_t changed; /* no earlier than the last mount or unmount */
} mounts = { .mutex = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };

void watch_mounts(void)
{
	mounts.fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
}

static bool mounts_changed_since(uint64_t time)
{
	LOCKED(&mounts.mutex);
	if (poll(&(struct pollfd){ mounts.fd, POLLPRI }, 1, 0))
		mounts.changed = clock_read(CLOCK_REALTIME);
	return mounts.changed >= time;
}

static bool match_mapping(void *context, const struct mapping *mapping)
{
	struct mapping_query *query = context;

	if (mapping->has_file && (!query->address || mapping->start == query->address) &&
	    (!query->inode || mapping->file.inode == query->inode))
		query->found = *mapping;
	return !query->found.has_file;
}

static struct mapping query_mappings(const struct request *request, struct mapping_query query)
{
	if (proc_mappings((pid_t)request->pid, match_mapping, &query))
		proc_mappings((pid_t)request->tid, match_mapping, &query);
	return query.found;
}

struct mapping mapping_of_inode(const struct request *request)
{
	return query_mappings(request, (struct mapping_query){ .inode = request->file.inode });
}

/* /proc may give the numbers of an overlay where the source gave those of its layer. */
static struct mapping mapping_in_use(const struct candidate *candidate, uint64_t address)
{
	const struct request *request = candidate->request;
	uint64_t inode = candidate->file->status.st_ino;
	struct mapping found =
		query_mappings(request, (struct mapping_query){ address, request->file.inode });

	if (found.has_file || inode == request->file.inode)
		return found;
	return query_mappings(request, (struct mapping_query){ address, inode });
}

static bool is_in_use(const struct candidate *candidate)
{
	return candidate->route <= BY_EXE || mapping_in_use(candidate, 0).has_file;
}

static bool is_mapped_as_it_was(const struct candidate *candidate)
{
	const struct range *mapped = &candidate->request->mapped;
	struct mapping now = mapping_in_use(candidate, mapped->start);

	return now.has_file && now.offset == mapped->offset;
}

/* On overlayfs and btrfs, stat gives other numbers than a mapping has. So map it, and look. */
static bool maps_as(int fd, const struct file_key *key)
{
	void *page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	struct mapping_query query = { .address = (uintptr_t)page };

	if (page == MAP_FAILED)
		return false;
	proc_mappings(getpid(), match_mapping, &query);
	munmap(page, 1);
	return query.found.file.device == key->device && query.found.file.inode == key->inode;
}

/* A rename moves the ctime of what was renamed, and the mtime of the folder that it went into. */
static bool path_may_have_moved(const struct candidate *candidate)
{
	const struct request *request = candidate->request;
	AUTO_FREE char *path = must(strdup(candidate->path));
	const char *root = path + strlen(path) - strlen(request->path);
	bool below_changed = false;
	PASS_FOR(&candidate->file->owner);

	for (char *slash; (slash = strrchr(root, '/'));) {
		struct stat status;

		slash[slash == root] = '\0';
		if (lstat(path, &status) || !S_ISDIR(status.st_mode))
			return true;

		uint64_t since = request->time - file_time_step(timespec_ns(status.st_ctim));

		if (below_changed && timespec_ns(status.st_mtim) > since)
			return true;
		/* Only a move of the subvolume, or of what holds it, can lead to the same inode
		 * number. */
		below_changed = timespec_ns(status.st_ctim) > since &&
				(status.st_dev != candidate->file->status.st_dev ||
				 status.st_ino == SUBVOLUME_INODE);
		if (slash == root)
			break;
	}
	return false;
}

static bool has_version(const struct stat *status, const struct file_key *key)
{
	return timespec_ns(status->st_ctim) == key->ctime && (uint64_t)status->st_size == key->size;
}

/* Each subvolume of btrfs numbers its inodes anew, and mappings do not say which it was. */
static bool is_in_same_subvolume(const struct candidate *candidate)
{
	const struct file_key *key = &candidate->request->file;
	long generation = 0;

	if (key->generation && !ioctl(candidate->file->fd, FS_IOC_GETVERSION, &generation) &&
	    (uint32_t)generation != key->generation)
		return false;
	return candidate->route < BY_ROOT || !path_may_have_moved(candidate);
}

/* The next image that is mounted can have the device, the inodes and the times of the last. */
static bool is_in_same_image(const struct candidate *candidate)
{
	const struct stat *status = &candidate->file->status;

	if (status->st_ctim.tv_nsec || file_is_on_root_disk(status))
		return true;
	return (candidate->route == BY_PATH && !mounts_changed_since(candidate->request->time)) ||
	       is_in_use(candidate);
}

static bool is_on(const struct candidate *candidate, long type)
{
	struct statfs system;

	return !fstatfs(candidate->file->fd, &system) && system.f_type == type;
}

static bool is_same_inode(const struct candidate *candidate)
{
	const struct stat *status = &candidate->file->status;
	const struct file_key *key = &candidate->request->file;
	bool same_number = status->st_ino == key->inode;

	if (same_number &&
	    kernel_device(major(status->st_dev), minor(status->st_dev)) == key->device)
		return true;
	if (has_version(status, key) &&
	    (same_number || candidate->route <= BY_EXE || status->st_ctim.tv_nsec))
		return true;
	/* The source may have named the file of a layer, whose number a copy-up does not pass on.
	 */
	if (is_on(candidate, OVERLAYFS_SUPER_MAGIC) && candidate->route != BY_PATH &&
	    (same_number || (candidate->route == BY_ROOT && !key->ctime && is_in_use(candidate))))
		return true;
	return maps_as(candidate->file->fd, key) &&
	       (!is_on(candidate, BTRFS_SUPER_MAGIC) || is_in_same_subvolume(candidate));
}

/* Inodes are reused and files are rewritten in place, so the same numbers are not enough. */
static enum likeness judge_times(const struct candidate *candidate)
{
	const struct request *request = candidate->request;
	const struct stat *status = &candidate->file->status;
	uint64_t changed = timespec_ns(status->st_ctim), step = file_time_step(changed);
	bool from_the_future = changed > clock_read(CLOCK_REALTIME) + step;
	bool same_version = request->file.ctime ? has_version(status, &request->file)
						: changed <= request->time || from_the_future;
	bool looks_unwritten = timespec_ns(status->st_mtim) <= request->time;

	if (same_version && (changed + step <= request->time || from_the_future))
		return is_in_same_image(candidate) ? SAME_CONTENTS : CHANGED_FILE;
	/* A rewrite within one step leaves no trace, so trust it only while it is in use. */
	if (same_version || (!status->st_nlink && looks_unwritten))
		return is_in_use(candidate) ? SAME_CONTENTS : CHANGED_FILE;
	/* chmod, link and rename move the ctime too. The kernel lets nobody write to a program. */
	if (!request->file.ctime && (looks_unwritten || candidate->route == BY_EXE) &&
	    is_mapped_as_it_was(candidate))
		return SAME_IF_NOT_MAPPED_AGAIN;
	return CHANGED_FILE;
}

/* What BPF saw of the contents still holds when the inode's numbers and times do not. */
static bool has_sketch(const struct candidate *candidate, bool same_inode)
{
	const struct request *request = candidate->request;
	const struct stat *status = &candidate->file->status;
	bool looks_unwritten = timespec_ns(status->st_mtim) <= request->time;
	/* A sketch leaves out the middle of a file, so it needs an id, the inode or a copy-up as
	 * well.
	 */
	bool has_support =
		request->own_id.size || ((same_inode || is_on(candidate, OVERLAYFS_SUPER_MAGIC)) &&
					 status->st_ctim.tv_nsec);

	if (!request->sketch.head || !has_support ||
	    !(request->sketch.tail || (same_inode && looks_unwritten)) ||
	    (request->file.ctime && (uint64_t)status->st_size != request->file.size))
		return false;

	struct file_sketch sketch = sketch_take(candidate->file->fd, status->st_size);

	return sketch.head && sketch.tail && sketches_agree(&sketch, &request->sketch);
}

enum likeness compare_with_mapped(const struct request *request, const struct open_file *file,
				  enum route route, const char *path)
{
	/* Nothing but its id is known of a module. */
	if (request->pid == KERNEL_PID)
		return SAME_CONTENTS;

	const struct candidate candidate = { request, file, route, path };
	bool same_inode = is_same_inode(&candidate);
	enum likeness likeness = same_inode ? judge_times(&candidate) : OTHER_FILE;

	return likeness != SAME_CONTENTS && has_sketch(&candidate, same_inode) ? SAME_CONTENTS
									       : likeness;
}
