// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "base/io.h"

bool destination_is_stdout(const char *path)
{
	struct stat link, named, out;

	/* /dev/stdout and its like are links, which must not be renamed. */
	return !strcmp(path, "-") ||
	       (!lstat(path, &link) && S_ISLNK(link.st_mode) && !stat(path, &named) &&
		!fstat(STDOUT_FILENO, &out) && same_inode(&named, &out));
}

bool destination_is_pipe(const char *path)
{
	struct stat status;

	return destination_is_stdout(path) ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static DIR *open_directory(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *dir = fd < 0 ? nullptr : fdopendir(fd);

	if (dir)
		fd = -1;
	return dir;
}

static bool is_part(const char *name)
{
	return !fnmatch("data?(.+([0-9]))", name, FNM_EXTMATCH);
}

/* Whether a directory holds a recording and nothing else, so that it may be moved or removed. */
static bool is_recording_directory(const char *path)
{
	AUTO_CLOSEDIR DIR *dir = open_directory(path);

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (!is_part(entry->d_name) && fnmatch(".?(.)", entry->d_name, FNM_EXTMATCH))
			return false;
	}
	return dir;
}

static void remove_recording(const char *path)
{
	AUTO_CLOSEDIR DIR *dir = is_recording_directory(path) ? open_directory(path) : nullptr;

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (is_part(entry->d_name))
			unlinkat(dirfd(dir), entry->d_name, 0);
	}
	remove(path);
}

static struct error *check_replaceable(const char *path)
{
	struct stat status;

	if (!lstat(path, &status) && S_ISDIR(status.st_mode) && !is_recording_directory(path))
		return error_new("%s is a directory with other files in it; name a file with -o",
				 path);
	return nullptr;
}

static struct error *open_pipe(struct destination *destination, bool directory)
{
	const char *path = destination->path;

	destination->kind = DESTINATION_PIPE;
	if (directory)
		return error_new("--threads writes a directory, which %s cannot be", path);
	destination->fd = destination_is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
						      : open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	if (destination->fd < 0)
		return error_errno(errno, "cannot open %s", path);
	if (isatty(destination->fd))
		return error_new("the output is a terminal; redirect it, or name a file with -o");
	return nullptr;
}

static struct error *open_temporary(struct destination *destination, bool directory)
{
	const char *path = destination->path, *slash = strrchr(path, '/');
	AUTO_FREE char *old = format("%s.old", path);
	AUTO_FREE char *name =
		format("%.*s.bidrec-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);

	TRY(check_replaceable(path));
	TRY(check_replaceable(old));
	destination->kind = directory ? DESTINATION_DIRECTORY : DESTINATION_FILE;
	if (!directory)
		destination->fd = mkostemp(name, O_CLOEXEC);
	else if (mkdtemp(name))
		destination->fd = open(name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (destination->fd < 0)
		return error_remedy(error_errno(errno, "cannot create %s", path),
				    "choose another place with -o");
	destination->temporary = TAKE_PTR(name);
	return nullptr;
}

struct error *destination_open(struct destination *destination, const char *path, bool directory)
{
	size_t length = strlen(path);
	struct stat status;

	while (directory && length > 1 && path[length - 1] == '/')
		length--;
	*destination = (struct destination){ .path = must(strndup(path, length)), .fd = -1 };

	bool exists = !stat(destination->path, &status);

	if (!exists && errno != ENOENT)
		return error_errno(errno, "cannot create %s", path);
	if (exists && S_ISBLK(status.st_mode))
		return error_new("%s is a block device; name a file with -o", path);
	if (destination_is_pipe(path))
		return open_pipe(destination, directory);
	if (!length || destination->path[length - 1] == '/')
		return error_new("'%s' is not the name of a file; name one with -o", path);
	return open_temporary(destination, directory);
}

void destination_close(struct destination *destination)
{
	if (!destination->path)
		return;
	if (destination->temporary)
		remove_recording(destination->temporary);
	close_fd(&destination->fd);
	free(TAKE_PTR(destination->temporary));
	free(TAKE_PTR(destination->path));
}

struct error *destination_publish(struct destination *destination)
{
	const char *path = destination->path;
	AUTO_FREE char *old = format("%s.old", path);
	struct stat status;

	if (!destination->temporary)
		return nullptr;
	if (!lstat(path, &status)) {
		/* An empty file, as mktemp makes, is not worth the place of an earlier .old. */
		remove_recording(status.st_size ? old : path);
		if (status.st_size && rename(path, old))
			return error_errno(errno, "cannot rename %s to %s", path, old);
	}
	if (rename(destination->temporary, path))
		return error_errno(errno, "cannot create %s", path);
	free(TAKE_PTR(destination->temporary));
	return nullptr;
}

struct error *destination_create_part(const struct destination *destination, int number, int *fd)
{
	AUTO_FREE char *name = number < 0 ? format("data") : format("data.%d", number);

	*fd = openat(destination->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return *fd < 0 ? error_errno(errno, "cannot create %s/%s", destination->path, name)
		       : nullptr;
}

struct error *destination_write_error(const char *path, int number)
{
	struct error *error =
		error_errno(number, "cannot write to %s", strcmp(path, "-") ? path : "the pipe");

	if (number == ENOSPC || number == EDQUOT)
		return error_remedy(error, "free some space, or choose another place with -o");
	if (number == EFBIG)
		return error_remedy(error, "raise the file size limit (ulimit -f)");
	if (number == EPIPE)
		return error_remedy(error, "its reader has ended");
	return error;
}
