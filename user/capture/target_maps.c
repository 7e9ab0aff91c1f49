// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/target_maps.h"

#include <errno.h>
#include <linux/bpf.h>
#include <sys/mman.h>

/* clang-format off */
#include <bpf/skel_internal.h>
/* clang-format on */

#include "ring.h"

#define BITMAPS_SIZE (BITMAP_WORDS * sizeof(uint64_t))

struct error *map_targets(int targets_fd, int cgroups_fd, const int *cgroup_fds,
			  uint32_t cgroup_count, uint64_t **bitmaps)
{
	void *words =
		mmap(nullptr, BITMAPS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, targets_fd, 0);

	if (words == MAP_FAILED)
		return error_errno(errno, "cannot map BPF's set of targets");
	*bitmaps = words;
	for (uint32_t i = 0; i < cgroup_count; i++) {
		if (skel_map_update_elem(cgroups_fd, &i, &cgroup_fds[i], BPF_ANY))
			return error_errno(errno, "BPF cannot follow the cgroup");
	}
	return nullptr;
}

void unmap_targets(uint64_t *bitmaps)
{
	if (bitmaps)
		munmap(bitmaps, BITMAPS_SIZE);
}

void mark_targets(uint64_t *bitmaps, const struct pids *processes)
{
	for (size_t i = 0; i < processes->count; i++) {
		uint32_t pid = processes->values[i] % PID_LIMIT;

		__atomic_fetch_or(&bitmaps[pid / 64], 1ULL << (pid % 64), __ATOMIC_SEQ_CST);
	}
}
