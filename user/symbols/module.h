/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Code that a recording names as one thing: a binary, the kernel, or what one process generated. */
#pragma once

#include "model/binary.h"

enum module_kind {
	MODULE_BINARY,
	MODULE_KERNEL,
	MODULE_KERNEL_MODULE,
	MODULE_KERNEL_FUNCTION, /* of BPF; the path is its name */
	MODULE_JIT,		/* offsets are addresses */
	MODULE_UNKNOWN,
};

struct module {
	struct binary binary;
	enum module_kind kind;
	uint32_t pid;	/* of a JIT */
	uint64_t start; /* in the kernel: of a module, or the address of the symbol in the path */
};
