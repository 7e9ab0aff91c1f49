/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Where a recording goes. A file or directory is made under a temporary name, and takes the place
 * of an earlier recording only when it is published.
 */
#pragma once

#include "base/error.h"

enum destination_kind {
	DESTINATION_FILE,
	DESTINATION_DIRECTORY,
	DESTINATION_PIPE, /* standard output, a FIFO or a device */
};

struct destination {
	enum destination_kind kind;
	char *path;
	char *temporary; /* NULL once it is published */
	int fd;		 /* of the file, pipe or directory */
};

bool destination_is_stdout(const char *path);
bool destination_is_pipe(const char *path);

[[nodiscard]] struct error *destination_open(struct destination *destination, const char *path,
					     bool directory);

/* Removes what was not published. */
void destination_close(struct destination *destination);

/* Gives the recording its name. An earlier one gets .old added to its own. */
[[nodiscard]] struct error *destination_publish(struct destination *destination);

/* Creates `data` in a directory, or with a number that is not negative, data.NUMBER. */
[[nodiscard]] struct error *destination_create_part(const struct destination *destination,
						    int number, int *fd);

/* The error for a write that failed with this errno value. */
[[nodiscard]] struct error *destination_write_error(const char *path, int number);
