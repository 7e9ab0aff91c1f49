/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A GNU build-id as perf.data holds it: a longer one is cut, and unused bytes are zero. */
#pragma once

#include <linux/types.h>

#define BUILD_ID_MAX 20

struct build_id {
	__u8 size; /* 0: there is none */
	__u8 reserved[3];
	__u8 bytes[BUILD_ID_MAX];
};

_Static_assert(sizeof(struct build_id) == 24, "the layout of the id in an MMAP2 record");
