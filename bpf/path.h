/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A file's path as its process sees it. bpf_d_path is not allowed in these hooks. */
#pragma once

#include "target.h"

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

/* A struct path is a mount and a dentry. */
static __always_inline __u64 read_path(__u64 path, __u64 *vfsmount)
{
	*vfsmount = read_word(path);
	return read_word(path + sizeof(__u64));
}

/*
 * The path that the process opened. Since def3ae83da02 ("fs: store real path instead of fake path
 * in backing file f_path"), a file of an overlay has the layer's path in f_path. The flag that
 * marks such a file has moved, so it is known here by its place: a real name on an internal mount.
 */
static __always_inline __u64 file_user_path(struct file *file, __u64 *vfsmount)
{
	struct dentry *dentry = READ(file, f_path.dentry);

	*vfsmount = (__u64)READ(file, f_path.mnt);

	struct mount *mount = mount_of(*vfsmount);

	if (!state.kernel.user_path_at || (long)READ(mount, mnt_ns) != MNT_NS_INTERNAL ||
	    READ(dentry, d_parent) == dentry)
		return (__u64)dentry;
	return read_path(address_of(file) + state.kernel.user_path_at, vfsmount);
}

/* Adds the path at `walk->end`, and sets the flags that describe it. */
static __always_inline void add_path(struct path_walk *walk, struct file *file)
{
	__u64 fs = address_of(bpf_get_current_task_btf()->fs);
	struct dentry *dentry = KERNEL(struct dentry, file_user_path(file, &walk->mount));
	__u32 *flags = &walk->record.elf.mapping.head.flags;
	__u64 start = walk->end;

	walk->dentry = (__u64)dentry;
	walk->root_dentry = read_path(fs + state.kernel.root_at, &walk->root_mount);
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
