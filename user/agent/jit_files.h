/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The perf maps and jitdumps of processes, held from when they are known. Any thread may use it. */
#pragma once

#include "agent/protocol.h"
#include "base/buffer.h"

struct jit_files;

struct jit_files *jit_files_create(void);

/*
 * Opens what there is of a process's map, or with a path its dump, under the request's `jit`. Its
 * /tmp is held too: a map may come last, when nothing else leads into its mount namespace.
 */
void jit_files_watch(struct jit_files *files, const struct request *request);
void jit_files_forget(struct jit_files *files, uint64_t token);

struct jit_contents {
	struct buffer map, dump;
	bool denied; /* there is a map that may not be read */
};

/* The caller frees the buffers. */
struct jit_contents jit_files_read(struct jit_files *files, uint64_t token, uint32_t pid);
