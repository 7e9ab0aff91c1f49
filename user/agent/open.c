// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/open.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/proc.h"

/* Reading /proc/locks waits for an RCU grace period, so a few descriptors are looked at instead. */
#define FEW_DESCRIPTORS 64

#define PROC "/proc/"
#define GLANCE (STATX_TYPE | STATX_INO | STATX_SIZE | STATX_MNT_ID)

/* It asks the file system nothing, and so cannot wait for one. */
static int glance_at(int folder, const char *path, struct statx *status)
{
	int flags = AT_EMPTY_PATH | AT_STATX_DONT_SYNC;

	return statx(folder, path, flags, GLANCE, status) ? -errno : 0;
}

/* The mounts of the recorder's root and working folder are busy anyway. */
static bool could_be_unmounted(const struct statx *status)
{
	struct statx held;

	if (!(status->stx_mask & STATX_MNT_ID))
		return true;
	return (glance_at(AT_FDCWD, "/", &held) || held.stx_mnt_id != status->stx_mnt_id) &&
	       (glance_at(AT_FDCWD, "", &held) || held.stx_mnt_id != status->stx_mnt_id);
}

static int clone_mount(int folder, const char *path)
{
	return (int)syscall(SYS_open_tree, folder, path,
			    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH);
}

/*
 * It shares the agent's descriptors, and may make nothing but system calls. One call both finds the
 * mount and clones it, so that it is not held while this process waits for a CPU.
 */
[[noreturn]] static void clone_as_child(const char *below_proc, int mounts, int users, int result)
{
	int proc = (int)syscall(SYS_openat, AT_FDCWD, PROC, O_PATH | O_CLOEXEC);

	if (syscall(SYS_setns, mounts, CLONE_NEWNS) && !syscall(SYS_setns, users, CLONE_NEWUSER))
		syscall(SYS_setns, mounts, CLONE_NEWNS);

	int clone = clone_mount(proc, below_proc);

	syscall(SYS_close, proc);

	bool failed = syscall(SYS_dup3, clone, result, O_CLOEXEC) < 0;

	syscall(SYS_close, clone);
	for (;;)
		syscall(SYS_exit, failed);
}

/* A mount can be cloned only from inside its namespace, where a process with threads cannot go. */
static int clone_foreign_mount(pid_t pid, const char *path)
{
	AUTO_FREE char *name = format("/proc/%d/ns/mnt", pid);
	AUTO_CLOSE int mounts = open(name, O_RDONLY | O_CLOEXEC);
	struct stat theirs, ours;
	int status;

	if (!text_starts_with(path, PROC) || fstat(mounts, &theirs) ||
	    stat("/proc/self/ns/mnt", &ours) || same_inode(&theirs, &ours))
		return -1;

	AUTO_CLOSE int users = ioctl(mounts, NS_GET_USERNS);
	AUTO_CLOSE int result = fcntl(mounts, F_DUPFD_CLOEXEC, 0);
	pid_t child = result < 0 ? -1 : (pid_t)syscall(SYS_clone, CLONE_FILES, 0, 0, 0, 0);

	if (!child)
		clone_as_child(path + strlen(PROC), mounts, users, result);
	if (child < 0 || waitpid(child, &status, __WCLONE) != child || status)
		return -1;
	return TAKE_FD(result);
}

/* An O_PATH descriptor. Where it can, it is on a mount of its own, which no umount waits for. */
static int open_handle(pid_t pid, const char *path, const struct statx *status)
{
	int handle = -1;

	if (could_be_unmounted(status) && (handle = clone_mount(AT_FDCWD, path)) < 0)
		handle = clone_foreign_mount(pid, path);
	return handle < 0 ? open(path, O_PATH | O_CLOEXEC) : handle;
}

int open_folder_for(pid_t pid, const char *path)
{
	struct statx status;

	if (glance_at(AT_FDCWD, path, &status) || !S_ISDIR(status.stx_mode))
		return -1;
	return open_handle(pid, path, &status);
}

bool visit_descriptors(pid_t task, const char *path, size_t most,
		       bool (*visit)(void *context, int fd), void *context)
{
	AUTO_FREE char *folder = format("/proc/%d/fd", task);
	AUTO_CLOSEDIR DIR *dir = opendir(folder);

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		char link[PATH_MAX];
		ssize_t size = readlinkat(dirfd(dir), entry->d_name, link, sizeof(link) - 1);

		if (!most--)
			return visit(context, -1);
		/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): readlinkat left room */
		link[MAX(size, 0)] = '\0';
		if (text_starts_with(link, path) &&
		    visit(context, (int)strtol(entry->d_name, nullptr, 10)))
			return true;
	}
	return false;
}

struct lease_search {
	pid_t pid;
	uint64_t inode;
	int fd; /* of the holder, if it is known */
};

/* A line of either list is like "1: LEASE  ACTIVE    WRITE 1234 fe:00:5678 0 EOF". */
static bool holds_lease(void *context, int fd)
{
	struct lease_search *search = context;
	AUTO_FREE char *path =
		fd < 0 ? format("/proc/locks") : format("/proc/%d/fdinfo/%d", search->pid, fd);
	AUTO_FREE char *text = read_text(path);
	uint64_t inode;

	search->fd = fd;
	for (const char *at = text; at && (at = strstr(at, " LEASE ")); at++) {
		if (sscanf(at, " LEASE ACTIVE WRITE %*d %*x:%*x:%" SCNu64, &inode) == 1 &&
		    inode == search->inode)
			return true;
	}
	return false;
}

/* Any open would signal the holder of a write lease, so the holder's own descriptor is used. */
static int reopen(const struct request *request, int handle, const char *path, uint64_t inode)
{
	struct lease_search lease = { (pid_t)request->pid, inode };

	if (visit_descriptors(lease.pid, request->path, FEW_DESCRIPTORS, holds_lease, &lease)) {
		AUTO_CLOSE int holder = (int)syscall(SYS_pidfd_open, lease.pid, 0);
		int fd = (int)syscall(SYS_pidfd_getfd, holder, lease.fd, 0);

		return fd < 0 ? -EACCES : fd;
	}

	AUTO_FREE char *link = format("/proc/self/fd/%d", handle);
	const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	/* In a root with no /proc, the path is all there is. The caller judges what it leads to. */
	const char *way = access("/proc/self", F_OK) ? path : link;
	int fd = open(way, flags | O_NOATIME);

	if (fd < 0 && errno == EPERM)
		fd = open(way, flags);
	return fd < 0 ? -errno : fd;
}

static int try_open(const struct request *request, const char *path,
		    bool (*could_be)(const struct request *, uint64_t, uint64_t),
		    struct open_file *file)
{
	struct statx status;
	PASS_FOR(&file->owner);
	int result = glance_at(AT_FDCWD, path, &status);

	if (result)
		return result;
	if (could_be && !could_be(request, status.stx_ino, status.stx_size))
		return -ENOENT;

	AUTO_CLOSE int handle = open_handle((pid_t)request->pid, path, &status);

	if (handle < 0 || glance_at(handle, "", &status) || !S_ISREG(status.stx_mode))
		return -ENOENT;

	int fd = reopen(request, handle, path, status.stx_ino);

	if (fd < 0)
		return fd;
	return file_adopt(file, fd) && (file->status.st_size || request->operation == OP_WATCH_JIT)
		       ? 0
		       : -ENOENT;
}

/* The process's user, or if it has ended, the one that a FUSE mount names. */
static struct owner find_owner(const struct request *request)
{
	long uid = proc_status((pid_t)request->pid, "Uid", true);
	struct owner owner = { uid, proc_status((pid_t)request->pid, "Gid", true), uid > 0 };
	AUTO_FREE char *mounts = owner.known ? nullptr : read_text("/proc/self/mountinfo");
	uint32_t major, minor;

	for (char *rest = mounts; rest && !owner.known;) {
		const char *line = strsep(&rest, "\n"), *option = strstr(line, ",user_id=");

		owner.known =
			option && sscanf(line, "%*d %*d %u:%u", &major, &minor) == 2 &&
			kernel_device(major, minor) == request->file.device &&
			sscanf(option, ",user_id=%u,group_id=%u", &owner.uid, &owner.gid) == 2;
	}
	return owner;
}

int open_for(const struct request *request, const char *path,
	     bool (*could_be)(const struct request *, uint64_t inode, uint64_t size),
	     struct open_file *file)
{
	*file = NO_FILE;

	int result = try_open(request, path, could_be, file);

	/* FUSE, and NFS that squashes root, let in a file's user and not root. */
	if (result == -EACCES && !geteuid() && (file->owner = find_owner(request)).known)
		result = try_open(request, path, could_be, file);
	if (result)
		file_close(file);
	return result;
}
