/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of rotated files: PATH.YYYYMMDDHHMMSSCC, as perf gives them. */
#pragma once

#include "output/sink.h"

struct rotation {
	char **paths; /* of the files that are kept, oldest first; grown by APPEND */
	size_t count;
	uint64_t last_time; /* in hundredths of a second */
};

void rotation_free(struct rotation *rotation);

/* Has the sink give the finished file the next name, and remove the oldest beyond `max_files`. */
void rotation_add(struct rotation *rotation, const char *path, size_t max_files, struct sink *sink);

/* The newest name, or NULL. */
const char *rotation_last(const struct rotation *rotation);
