/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The BPF programs in the kernel, whose code no stored symbol table names. */
#pragma once

#include <linux/bpf.h>

#include "base/util.h"
#include "model/task_event.h"

bool bpf_program_query(int fd, struct bpf_prog_info *info);

/* Passes on the functions of bidrec's own programs, and of all others if it may list them. */
void bpf_programs_describe(const int *own_fds, size_t own_count, const struct task_sink *sink);
