/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whole reads and writes. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

/* These return 0 or a negative errno value. */
int write_all(int fd, const void *data, size_t size);
int pwrite_all(int fd, const void *data, size_t size, uint64_t offset);
/* Adds a file's contents to `out`, with a NUL after them that `size` does not count. */
int read_file(const char *path, struct buffer *out);
int read_descriptor(int fd, struct buffer *out);

/*
 * Writes `size` bytes of `from`, from `offset` on, to `to`. Returns how many there were, or a
 * negative errno value.
 */
int64_t copy_bytes(int to, int from, uint64_t offset, uint64_t size);

/* Whether all `size` bytes were there. */
bool pread_all(int fd, void *data, size_t size, uint64_t offset);

/* The same, passing them on in pieces. */
bool read_pieces(int fd, uint64_t offset, uint64_t size,
		 void (*take)(void *context, const void *piece, size_t size), void *context);

bool same_inode(const struct stat *a, const struct stat *b);

/* The contents of a small text file, trimmed and newly allocated, or NULL. */
char *read_text(const char *path);

/* The number in /proc/sys/kernel/NAME, or `fallback`. */
long kernel_sysctl(const char *name, long fallback);

/* The way from the folder that a file is in to a folder, newly allocated; or NULL. */
char *path_from_beside(const char *file, const char *folder);

/* $TMPDIR, or else /var/tmp, which is less often in memory than /tmp. */
const char *scratch_directory(void);

/* Opens a new, unlinked file there. Returns -1 and sets errno if it cannot. */
int open_scratch_file(void);

/*
 * Grows the table of descriptors in advance. Once a process has threads, each doubling holds up all
 * their opens for an RCU grace period.
 */
void reserve_descriptors(void);

/* sendmsg() and recvmsg() for a message that may bring one descriptor, or -1. */
ssize_t send_message(int socket, const void *data, size_t size, int flags, int fd);
ssize_t receive_message(int socket, void *data, size_t capacity, int flags, int *fd);

/* Has an epoll report each time that `fd`, unless it is -1, gets more to read. */
[[nodiscard]] struct error *watch_edges(int epoll_fd, int fd);
