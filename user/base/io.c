// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

#include "base/progress.h"
#include "base/text.h"

#define LARGEST_READ_FILE GIB
#define AT_POSITION UINT64_MAX

int pwrite_all(int fd, const void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const char *rest = (const char *)data + done;
		ssize_t count = offset == AT_POSITION
					? write(fd, rest, size - done)
					: pwrite(fd, rest, size - done, (off_t)(offset + done));

		if (count > 0)
			done += count;
		else if (!count)
			return -EIO;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int write_all(int fd, const void *data, size_t size)
{
	return pwrite_all(fd, data, size, AT_POSITION);
}

bool pread_all(int fd, void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));

		if (count <= 0)
			return false;
		done += count;
	}
	return true;
}

int64_t copy_bytes(int to, int from, uint64_t offset, uint64_t size)
{
	off_t at = (off_t)offset;
	ssize_t count = 1;

	while (count > 0 && at - offset < size) {
		count = sendfile(to, from, &at, MIN(size - (at - offset), MIB));
		progress_note();
	}
	return count < 0 ? -errno : at - (off_t)offset;
}

bool read_pieces(int fd, uint64_t offset, uint64_t size,
		 void (*take)(void *context, const void *piece, size_t size), void *context)
{
	char piece[64 * KIB];

	for (uint64_t done = 0; done < size; done += sizeof(piece)) {
		size_t step = MIN(size - done, sizeof(piece));

		if (!pread_all(fd, piece, step, offset + done))
			return false;
		take(context, piece, step);
		progress_note();
	}
	return true;
}

bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int read_file(const char *path, struct buffer *out)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : read_descriptor(fd, out);
}

int read_descriptor(int fd, struct buffer *out)
{
	char piece[16 * KIB];
	ssize_t count;

	while ((count = read(fd, piece, sizeof(piece))) > 0) {
		if (out->size > LARGEST_READ_FILE)
			return -EFBIG;
		buffer_add(out, piece, count);
	}
	if (count < 0)
		return -errno;
	buffer_add_zeros(out, 1);
	out->size--;
	return 0;
}

char *read_text(const char *path)
{
	AUTO_BUFFER struct buffer contents = {};

	if (read_file(path, &contents))
		return nullptr;
	return must(strdup(text_trim((char *)contents.data)));
}

long kernel_sysctl(const char *name, long fallback)
{
	AUTO_FREE char *path = format("/proc/sys/kernel/%s", name);
	AUTO_FREE char *text = read_text(path);

	return text ? strtol(text, nullptr, 10) : fallback;
}

char *path_from_beside(const char *file, const char *folder)
{
	AUTO_FREE char *copy = must(strdup(file));
	AUTO_FREE char *start = realpath(dirname(copy), nullptr);
	AUTO_FREE char *end = realpath(folder, nullptr);

	if (!start || !end)
		return nullptr;

	AUTO_FREE char *from = format("%s/", start[1] ? start : "");
	AUTO_FREE char *to = format("%s/", end);
	size_t shared = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		shared = from[i] == '/' ? i + 1 : shared;

	char *way = format("./%s", to + shared);

	for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++)
		free(TAKE(way, format("../%s", way)));
	return way;
}

const char *scratch_directory(void)
{
	const char *chosen = secure_getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/var/tmp";
}

int open_scratch_file(void)
{
	AUTO_FREE char *path = format("%s/bidrec-XXXXXX", scratch_directory());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

union one_descriptor {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

void reserve_descriptors(void)
{
	const int plenty = 16384;

	close(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, MIN(plenty, getdtablesize()) - 1));
}

ssize_t send_message(int socket, const void *data, size_t size, int flags, int fd)
{
	union one_descriptor control = { .bytes = {} };
	const struct msghdr message = { .msg_iov = &(struct iovec){ (void *)data, size },
					.msg_iovlen = 1,
					.msg_control = &control,
					.msg_controllen = fd < 0 ? 0 : sizeof(control) };

	control.header = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	return sendmsg(socket, &message, flags | MSG_NOSIGNAL);
}

ssize_t receive_message(int socket, void *data, size_t capacity, int flags, int *fd)
{
	union one_descriptor control;
	struct msghdr message = { .msg_iov = &(struct iovec){ data, capacity },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = CMSG_LEN(sizeof(*fd)) };
	ssize_t size = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);

	*fd = -1;
	if (size >= 0 && message.msg_controllen)
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return size;
}

struct error *watch_edges(int epoll_fd, int fd)
{
	struct epoll_event event = { EPOLLIN | EPOLLET, .data.fd = fd };

	if (fd >= 0 && epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event))
		return error_errno(errno, "cannot wait for descriptor %d", fd);
	return nullptr;
}
