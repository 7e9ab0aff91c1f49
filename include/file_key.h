/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the kernel says about a mapped file. It tells files apart, but is no proof of contents. */
#pragma once

#include <linux/types.h>

struct file_key {
	__u64 inode;
	__u64 size;   /* known only if ctime is */
	__u64 ctime;  /* nanoseconds since 1970; 0 if the source cannot tell */
	__u32 device; /* major << 20 | minor */
	__u32 generation;
};

_Static_assert(sizeof(struct file_key) == 32, "a hash key must have no padding");
