/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The maps by which a set of BPF programs knows its targets. */
#pragma once

#include "base/proc.h"

/* Fills in the cgroups, and maps the bitmaps of processes. */
[[nodiscard]] struct error *map_targets(int targets_fd, int cgroups_fd, const int *cgroup_fds,
					uint32_t cgroup_count, uint64_t **bitmaps);
void unmap_targets(uint64_t *bitmaps);

void mark_targets(uint64_t *bitmaps, const struct pids *processes);
