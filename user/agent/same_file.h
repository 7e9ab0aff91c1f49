/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether a file that is found now is the one that was mapped then, with the same contents. */
#pragma once

#include "agent/protocol.h"

/* How the file was reached. */
enum route {
	BY_MAPPING, /* /proc/PID/map_files */
	BY_EXE,
	BY_DESCRIPTOR,
	BY_ROOT, /* its path, from the process's root */
	BY_PATH, /* its path, from the recorder's */
};

enum likeness {
	OTHER_FILE,
	CHANGED_FILE,
	SAME_IF_NOT_MAPPED_AGAIN,
	SAME_CONTENTS,
};

/* `path` is the one that `file` was opened by. */
enum likeness compare_with_mapped(const struct request *request, const struct open_file *file,
				  enum route route, const char *path);

/* A mapping that the process has of the request's inode now. It lacks a file if there is none. */
struct mapping mapping_of_inode(const struct request *request);

/* Call it once, at the start. */
void watch_mounts(void);
