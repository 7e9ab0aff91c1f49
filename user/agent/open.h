/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Opens a target's files so that it cannot tell: no lease is broken, no access time moves, no FIFO
 * or device is touched, and no mount that it could unmount is kept busy.
 */
#pragma once

#include "agent/protocol.h"

/*
 * Opens a regular file for the process and the device of a request. It is passed over unless
 * `could_be`, if given, accepts its inode and size. Returns 0 or a negative errno value.
 */
int open_for(const struct request *request, const char *path,
	     bool (*could_be)(const struct request *, uint64_t inode, uint64_t size),
	     struct open_file *file);

/* An O_PATH descriptor for a folder of a process, or -1. */
int open_folder_for(pid_t pid, const char *path);

/*
 * Calls `visit` with the number of each descriptor that a task has for a path, until it is true;
 * and at last with -1, if the task has more than `most` descriptors.
 */
bool visit_descriptors(pid_t task, const char *path, size_t most,
		       bool (*visit)(void *context, int fd), void *context);
