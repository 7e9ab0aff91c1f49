/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every mapping source yields. */
#pragma once

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "build_id.h"
#include "file_key.h"

#define KERNEL_PID UINT32_MAX
#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"
#define ANONYMOUS_NAME "//anon"
#define TOO_LONG_NAME "//toolong"
#define LOST_NAME "[lost]"
#define DELETED_SUFFIX " (deleted)"

/* The time of what was there before the recording. Readers apply such records at once. */
#define TIME_BEFORE 0

struct mapping {
	uint64_t start, end, offset;
	uint32_t prot, flags; /* PROT_* and MAP_* */
	struct file_key file;
	struct file_sketch sketch;
	struct build_id id; /* if the source knows it */
	bool is_function;   /* of BPF, in the kernel; the path is its name */
	bool has_file;
	bool not_elf;	/* the source saw that the file does not start as ELF does */
	bool no_events; /* the exec that made it has left the task with no perf events */
	const char *path;
};

/* A device number in the kernel's own encoding, which struct file_key uses. */
static inline uint32_t kernel_device(uint32_t major, uint32_t minor)
{
	return major << 20 | minor;
}

/* A JIT maps its dump, often while it is still empty, only to say where it is. */
static inline bool is_jitdump(const struct mapping *mapping)
{
	return mapping->has_file && !mapping->id.size && strstr(mapping->path, "/jit-") &&
	       !fnmatch("*/jit-*.dump", mapping->path, 0);
}

/* Whether it is memory of the kinds that JITs put their code in. */
bool is_generated_code(const struct mapping *mapping);

/* The path of an ELF file that stands for generated code: bidrec's own, or perf inject's. */
static inline bool is_jit_image(const char *path)
{
	return !fnmatch("*/jitted-*.so", path, 0);
}

enum task_event_kind {
	TASK_MAPPING,
	TASK_FORK,
	TASK_EXEC,
	TASK_RENAME,
	TASK_EXIT,
};

/* What a new process does with its parent's address space. */
enum fork_kind {
	FORK_COPIES,
	FORK_SHARES,
	FORK_MAY_SHARE, /* the source cannot tell */
};

struct task_event {
	enum task_event_kind kind;
	uint32_t pid, tid;
	uint64_t time;
	union {
		struct mapping mapping;
		char comm[16];
		struct {
			uint32_t parent_pid, parent_tid;
			enum fork_kind fork_kind;
			bool may_be_detached; /* an exit that may be only that of the task's events
					       */
		};
	};
};

/* Takes events. An event and its path last only for the call. */
struct task_sink {
	void (*take)(void *context, const struct task_event *event);
	void *context;
};
