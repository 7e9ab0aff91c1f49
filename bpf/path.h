/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A file's path as its process sees it. bpf_d_path is not allowed in these hooks. */
#pragma once

#include "kernel.h"

struct path_walk {
	__u64 dentry, mount, root_dentry, root_mount; /* the mounts are struct vfsmount */
	__u64 end, limit;			      /* offsets in `record` */
	bool finished;
	union {
		struct ring_elf_mapping elf;
		char bytes[2 * RING_PATH_MAX + RING_NAME_MAX];
	} record;
};

static __always_inline void add_name(struct path_walk *walk, const void *name)
{
	char *to = walk->record.bytes + (walk->end & (2 * RING_PATH_MAX - 1));
	long size = bpf_probe_read_kernel_str(to, RING_NAME_MAX, name);

	/* A name that cannot be read makes the path count as too long. */
	walk->end += size > 0 ? size : RING_PATH_MAX;
}

/* Goes up one directory or one mount. Global, so that the verifier walks it once. */
__noinline int take_path_step(struct path_walk *walk)
{
	if (!walk || walk->end >= walk->limit)
		return 0;

	struct dentry *dentry = KERNEL(struct dentry, walk->dentry);
	struct mount *mount = mount_of(walk->mount);
	__u64 parent = (__u64)READ(dentry, d_parent);

	if (walk->dentry == walk->root_dentry && walk->mount == walk->root_mount) {
		walk->finished = true;
	} else if (walk->dentry == (__u64)READ(mount, mnt.mnt_root)) {
		__u64 below = walk->mount;

		walk->dentry = (__u64)READ(mount, mnt_mountpoint);
		walk->mount = (__u64)&READ(mount, mnt_parent)->mnt;
		walk->finished = walk->mount == below;
	} else {
		add_name(walk, READ(dentry, d_name.name));
		walk->finished = parent == walk->dentry;
		walk->dentry = parent;
	}
	return !walk->finished;
}

static long walk_once(__u32 index, struct path_walk **walk)
{
	return loop_while(take_path_step(*walk));
}

/* Adds the path at `walk->end`, and sets the flags that describe it. */
static __always_inline void add_path(struct path_walk *walk, struct file *file)
{
	struct fs_struct *fs = bpf_get_current_task_btf()->fs;
	struct dentry *dentry = file_user_path(file, &walk->mount);
	__u32 *flags = &walk->record.elf.mapping.head.flags;
	__u64 start = walk->end;

	walk->dentry = (__u64)dentry;
	walk->root_dentry = (__u64)fs->root.dentry;
	walk->root_mount = (__u64)fs->root.mnt;
	walk->limit = start + RING_PATH_MAX;
	walk->finished = false;
	/* A memfd and its like were never linked, and the kernel calls them deleted too. */
	if (!READ(dentry, d_hash.pprev))
		*flags |= RING_DELETED;
	bpf_loop(RING_PATH_MAX, walk_once, &walk, 0);
	if (!walk->finished || walk->end >= walk->limit) {
		*flags |= RING_PATH_TOO_LONG;
		walk->end = start;
	}
}
