// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/jit_files.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/open.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/proc.h"
#include "base/thread.h"

#define MAX_WATCHED 256
#define LARGEST_FILE (512 * MIB)

struct watched {
	UT_hash_handle hh;
	uint64_t token;
	uint32_t pid;
	long own_pid, uid; /* as far as they are known; or -1 */
	uint64_t born;	   /* a time of day */
	int folder;	   /* its /tmp, or -1 for ours */
	struct open_file map, dump;
	bool denied;
};

struct jit_files {
	pthread_mutex_t mutex;
	struct watched *all;
};

struct jit_files *jit_files_create(void)
{
	return NEW(struct jit_files);
}

static void forget(struct jit_files *files, struct watched *watched)
{
	HASH_DEL(files->all, watched);
	close_fd(&watched->folder);
	file_close(&watched->map);
	file_close(&watched->dump);
	free(watched);
}

/* Once its process has gone, its pid may be a stranger's. */
static void learn_process(struct watched *watched, uint64_t seen)
{
	AUTO_FREE char *path = format("/proc/%u/root/tmp", watched->pid);
	uint64_t to_day = clock_read(CLOCK_REALTIME) - clock_now();
	struct stat theirs, ours;
	struct proc_stat process;

	if (!proc_stat((pid_t)watched->pid, &process) || process.started + to_day > seen + SECOND)
		return;
	watched->born = process.started + to_day;
	watched->own_pid = proc_status((pid_t)watched->pid, "NSpid", true);
	watched->uid = proc_status((pid_t)watched->pid, "Uid", true);
	if (!stat(path, &theirs) && (stat("/tmp", &ours) || !same_inode(&theirs, &ours)))
		watched->folder = open_folder_for((pid_t)watched->pid, path);
}

static struct watched *get(struct jit_files *files, uint64_t token, uint32_t pid, uint64_t seen)
{
	struct watched *watched;

	HASH_FIND(hh, files->all, &token, sizeof(token), watched);
	if (watched)
		return watched;
	if (HASH_COUNT(files->all) == MAX_WATCHED)
		forget(files, files->all);
	watched = NEW(struct watched);
	*watched = (struct watched){ .token = token,
				     .pid = pid,
				     .own_pid = -1,
				     .uid = -1,
				     .born = seen,
				     .folder = -1,
				     .map = NO_FILE,
				     .dump = NO_FILE };
	learn_process(watched, seen);
	HASH_ADD(hh, files->all, token, sizeof(token), watched);
	return watched;
}

/* Anybody can put a file or a link in /tmp, and an earlier process with the pid may have left one.
 */
static bool is_its_own(const struct watched *watched, const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_nlink == 1 &&
	       (!status->st_uid ||
		status->st_uid == (watched->uid < 0 ? geteuid() : watched->uid)) &&
	       timespec_ns(status->st_mtim) + 2 * file_time_step(timespec_ns(status->st_mtim)) +
			       SECOND / 10 >=
		       watched->born;
}

static void open_map(struct watched *watched)
{
	AUTO_FREE char *folder =
		watched->folder < 0 ? format("/tmp") : format("/proc/self/fd/%d", watched->folder);
	AUTO_FREE char *path = format("%s/perf-%ld.map", folder,
				      watched->own_pid > 0 ? watched->own_pid : (long)watched->pid);
	AUTO_FREE struct request *request = must(calloc(1, sizeof(*request) + 2));
	AUTO_FILE struct open_file map = NO_FILE;
	struct stat named;

	request->operation = OP_WATCH_JIT;
	if (lstat(path, &named) || !is_its_own(watched, &named))
		return;
	watched->denied = open_for(request, path, nullptr, &map) == -EACCES;
	if (map.fd >= 0 && same_inode(&map.status, &named))
		file_share(&watched->map, &map);
}

/* The process has mapped it, so its inode is known. */
static bool has_inode(const struct request *request, uint64_t inode, uint64_t)
{
	return inode == request->file.inode;
}

static void open_dump(struct watched *watched, const struct request *request)
{
	AUTO_FREE char *inside = format("/proc/%u/root%s", request->pid, request->path);
	AUTO_FREE char *mapped = format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, request->pid,
					request->mapped.start, request->mapped.end);

	file_close(&watched->dump);
	if (open_for(request, inside, has_inode, &watched->dump) &&
	    open_for(request, request->path, has_inode, &watched->dump))
		open_for(request, mapped, nullptr, &watched->dump);
}

void jit_files_watch(struct jit_files *files, const struct request *request)
{
	LOCKED(&files->mutex);
	struct watched *watched = get(files, request->jit, request->pid, request->time);

	if (*request->path)
		open_dump(watched, request);
	else
		open_map(watched);
}

void jit_files_forget(struct jit_files *files, uint64_t token)
{
	LOCKED(&files->mutex);
	struct watched *watched;

	HASH_FIND(hh, files->all, &token, sizeof(token), watched);
	if (watched)
		forget(files, watched);
}

static void add_piece(void *out, const void *piece, size_t size)
{
	buffer_add(out, piece, size);
}

static struct buffer read_all(const struct open_file *file)
{
	struct buffer out = {};
	struct stat status;

	if (file->fd >= 0 && !fstat(file->fd, &status))
		read_pieces(file->fd, 0, MIN((uint64_t)status.st_size, LARGEST_FILE), add_piece,
			    &out);
	return out;
}

struct jit_contents jit_files_read(struct jit_files *files, uint64_t token, uint32_t pid)
{
	LOCKED(&files->mutex);
	struct watched *watched = get(files, token, pid, clock_read(CLOCK_REALTIME));

	open_map(watched);
	return (struct jit_contents){ read_all(&watched->map), read_all(&watched->dump),
				      watched->denied };
}
