// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "store/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"

#define WANT_UNIQUE_MOUNT_ID 0x4000U /* STATX_MNT_ID_UNIQUE */

static uint64_t boot_hash;
static dev_t root_disk;

static void learn_machine(void)
{
	AUTO_FREE char *boot_id = read_text("/proc/sys/kernel/random/boot_id");
	struct stat root;

	boot_hash = boot_id ? hash_bytes(0, boot_id, strlen(boot_id)) : 0;
	root_disk = !stat("/", &root) && major(root.st_dev) ? root.st_dev : 0;
}

bool file_is_on_root_disk(const struct stat *status)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, learn_machine);
	return status->st_dev == root_disk;
}

uint64_t file_time_step(uint64_t ctime)
{
	struct timespec tick;

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return ctime % SECOND ? 2 * timespec_ns(tick) : 2 * SECOND;
}

/*
 * A time of whole seconds may have been written by the tool that made an image, and the next image
 * can repeat it, with the inode and the device. Such a file is known only for as long as its mount.
 */
static uint64_t medium_of(const struct open_file *file)
{
	struct statx mount;

	if (file->status.st_ctim.tv_nsec)
		return 1;
	if (file_is_on_root_disk(&file->status))
		return boot_hash;
	if (statx(file->fd, "", AT_EMPTY_PATH, WANT_UNIQUE_MOUNT_ID, &mount) ||
	    !(mount.stx_mask & WANT_UNIQUE_MOUNT_ID) || !boot_hash)
		return 0;
	return hash_words(boot_hash, mount.stx_mnt_id);
}

static uint64_t version_of(const struct open_file *file)
{
	const struct stat *status = &file->status;
	uint64_t changed = timespec_ns(status->st_ctim), medium = medium_of(file);
	bool is_private = file->origin != FILE_OF_TARGET && status->st_nlink <= 1;

	if (!medium ||
	    (!is_private && changed + file_time_step(changed) > clock_read(CLOCK_REALTIME)))
		return 0;
	return hash_words(medium, status->st_dev, status->st_ino, status->st_size, changed,
			  timespec_ns(status->st_mtim));
}

bool file_adopt(struct open_file *file, int fd)
{
	file_close(file);
	file->fd = MAX(fd, -1);
	file->print = (struct fingerprint){};
	if (fd < 0 || fstat(fd, &file->status) || !S_ISREG(file->status.st_mode)) {
		file_close(file);
		return false;
	}
	file->version = version_of(file);
	return true;
}

void file_close(struct open_file *file)
{
	close_fd(&file->fd);
}

void file_share(struct open_file *to, const struct open_file *from)
{
	file_close(to);
	*to = *from;
	to->fd = fcntl(from->fd, F_DUPFD_CLOEXEC, 0);
}

bool file_is_untouched(const struct open_file *file)
{
	struct stat now;
	PASS_FOR(&file->owner);

	return file->origin != FILE_OF_TARGET ||
	       (!fstat(file->fd, &now) && now.st_size == file->status.st_size &&
		timespec_ns(now.st_mtim) == timespec_ns(file->status.st_mtim));
}

bool file_make_copy(struct open_file *file)
{
	uint64_t size = file->status.st_size;

	if (file->origin != FILE_OF_TARGET)
		return true;

	AUTO_CLOSE int copy = size <= LARGEST_IN_MEMORY ? memfd_create("bidrec-binary", MFD_CLOEXEC)
							: open_scratch_file();

	if (copy < 0 || copy_bytes(copy, file->fd, 0, size) != (int64_t)size ||
	    !file_is_untouched(file))
		return false;
	close(file->fd);
	file->fd = TAKE_FD(copy);
	file->origin = FILE_COPY;
	file->owner.known = false;
	return true;
}
