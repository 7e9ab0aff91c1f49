/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the kernel says about a mapped file, and a glance at its bytes. */
#pragma once

#include <linux/types.h>

/* It tells files apart, but is no proof of contents. */
struct file_key {
	__u64 inode;
	__u64 size;   /* known only if ctime is */
	__u64 ctime;  /* nanoseconds since 1970; 0 if the source cannot tell */
	__u32 device; /* major << 20 | minor */
	__u32 generation;
};

_Static_assert(sizeof(struct file_key) == 32, "a hash key must have no padding");

/*
 * Hashes of the two ends of an ELF file: its headers, and its section table with the symbols that
 * come before it. BPF takes them as the file is mapped, so they outlast it. 0 is unknown.
 */
struct file_sketch {
	__u32 head, tail;
};

#define SKETCH_BLOCK 64 /* a part of a block at the file's end is left out */
#define SKETCH_HEAD_BLOCKS 64
#define SKETCH_TAIL_BLOCKS 128

static inline __u64 sketch_mix(__u64 hash, const __u64 block[SKETCH_BLOCK / 8])
{
	for (int i = 0; i < SKETCH_BLOCK / 8; i++) {
		hash = (hash ^ block[i]) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 29;
	}
	return hash;
}

/* The block after the tail's last. What is appended to an ELF file says nothing of it. */
static inline __u64 sketch_end(__u64 file_size, __u64 sections_end)
{
	return (sections_end && sections_end < file_size ? sections_end : file_size) / SKETCH_BLOCK;
}

static inline __u32 sketch_finish(__u64 hash)
{
	return hash >> 32 | 1;
}
