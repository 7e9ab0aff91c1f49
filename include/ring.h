/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The records that BPF sends, and the state that it shares with the loader. */
#pragma once

#include "build_id.h"
#include "file_key.h"

#define RING_SIZE (4 << 20)
#define RING_PATH_MAX 4096
#define RING_NAME_MAX 256
#define MAX_CGROUPS 64
#define RING_RECORD_MAX (sizeof(struct ring_elf_mapping) + RING_PATH_MAX + RING_NAME_MAX)

/* Targets are a bitmap over every possible pid, so the set is never full. */
#define PID_LIMIT (4 << 20)
#define TARGET_WORDS (PID_LIMIT / 64)

/* A second bitmap follows it, of the processes that have lost a record. */
#define BITMAP_WORDS (2 * TARGET_WORDS)

enum ring_kind {
	RING_MAPPING,	  /* struct ring_mapping, then the path */
	RING_ELF_MAPPING, /* struct ring_elf_mapping, then the path */
	RING_FORK,	  /* these four are struct ring_task */
	RING_EXEC,
	RING_RENAME,
	RING_EXIT,
};

enum ring_flag {
	RING_READ = 1 << 0, /* the first four are the kernel's VM_* bits */
	RING_WRITE = 1 << 1,
	RING_EXECUTE = 1 << 2,
	RING_SHARED = 1 << 3,
	RING_FILE = 1 << 4,
	RING_DELETED = 1 << 5,
	RING_PATH_TOO_LONG = 1 << 6,
	RING_NOT_ELF = 1 << 7, /* BPF saw the start of the file */
	RING_HEAP = 1 << 8,
	RING_STACK = 1 << 9,
	RING_HUGETLB = 1 << 10,
	RING_SHARES_VM = 1 << 11, /* a fork with CLONE_VM */
	RING_NO_EVENTS = 1 << 12, /* an exec has left the task with no perf events */
};

/* Pids are those of the recorder's pid namespace. */
struct ring_head {
	__u64 time;
	__u32 pid, tid;
	__u32 kind, flags;
};

/*
 * A file's path is its names from the last to the first, each ended by NUL. A mapping with no file
 * has the kernel's name for it, such as [vdso], or nothing.
 */
struct ring_mapping {
	struct ring_head head;
	__u64 start, end, page_offset;
	struct file_key file;
	struct file_sketch sketch;
};

struct ring_elf_mapping {
	struct ring_mapping mapping;
	struct build_id id;
};

struct ring_task {
	struct ring_head head;
	union {
		char comm[16];
		struct {
			__u32 parent_pid, parent_tid;
		};
	};
};

enum ring_scope {
	SCOPE_MARKED, /* processes in the bitmap */
	SCOPE_CGROUP,
	SCOPE_ALL,
};

/* Fixed before loading, so that the verifier drops the code that is not needed. */
struct ring_settings {
	__u32 scope;
	__u32 cgroup_count;
	__u16 page_shift;
	__u16 nested; /* the recorder may be in a pid namespace other than the first */
	__u8 follow_children;
	__u8 read_ids;
	__u8 data_mappings;  /* report the non-executable mappings of ELF files too */
	__u8 announce_files; /* wake the loader for a new file, so that it can open it in time */
};

/* What start.bpf.c finds out. */
struct kernel_facts {
	__u64 pid_namespace;	     /* the recorder's */
	__u64 page_base;	     /* see folio.h */
	__u32 reads_files;	     /* whether that was found */
	__u32 pid_level;	     /* of that namespace */
	__u32 page_size;	     /* of a struct page */
	__u32 pid_level_at, upid_at; /* in a struct pid: its level, and its entry for that one */
	__u32 uptodate_bit;
	__u32 mapping_at, index_at; /* in a struct folio */
	__u32 root_at;		    /* in a struct fs_struct */
	__u32 user_path_at;	    /* in a struct backing_file, or 0 */
};

struct ring_state {
	__u64 lost;	  /* records that did not reach the ring */
	__u64 lost_since; /* when the first of them was due; the loader clears it */
	__u32 asleep;	  /* the loader wants a wake-up for the next urgent record */
	__u32 unused;
	__u64 storing_tasks; /* how many have changed a VMA that is not yet reported */
	struct kernel_facts kernel;
};

/* A page of a file that the loader has mapped, for BPF to check its view of the kernel against. */
struct ring_probe {
	__u64 address;
	__u64 contents[2];
	__u32 may_read_any_memory, page_shift;

	/* The answers. */
	struct kernel_facts kernel;
	__u64 lock_hook_is_costly; /* see lock_tracepoints_have_path() */
};

_Static_assert(sizeof(struct ring_mapping) == 88, "no padding");
_Static_assert(sizeof(struct ring_elf_mapping) == 112, "no padding");
_Static_assert(sizeof(struct ring_task) == 40, "no padding");
_Static_assert(sizeof(struct ring_settings) == 16, "no padding");
_Static_assert(sizeof(struct ring_state) == 88, "no padding");
