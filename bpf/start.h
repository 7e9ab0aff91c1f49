/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the loader runs once, in its own task, before it attaches anything. */
#pragma once

#include "find_vma.h"
#include "page_cache.h"

#define GIGABYTE (1ULL << 30)
#define MAX_GIGABYTES 65536

struct page_search {
	__u64 near, position, contents[2];
};

/*
 * The bases of the page array and of the map of memory are multiples of a gigabyte, so the probe's
 * contents can be at one place in each. The search starts at an address that is in that map and
 * goes outwards. The kernel's variables would say the same, but many kernels hide their addresses.
 */
static long try_gigabyte(__u32 attempt, struct page_search *search)
{
	__u64 distance = (attempt + 1) / 2 * GIGABYTE;
	__u64 at =
		search->near + search->position % GIGABYTE + (attempt % 2 ? -distance : distance);

	if (read_word(at) != search->contents[0] || read_word(at + 8) != search->contents[1])
		return 0;
	state.page_base = at - search->position;
	return 1;
}

/* Fails if this kernel's VMA tree is not as find_vma() expects. */
SEC("syscall")
int start(struct ring_probe *probe)
{
	__u64 task = bpf_get_current_task(), address = probe->address;
	struct pid *pid = BPF_CORE_READ((struct task_struct *)task, thread_pid);
	struct vm_area_struct *vma = (void *)find_vma(address);
	__u64 folio = find_folio((__u64)BPF_CORE_READ(vma, vm_file, f_mapping), 0);
	struct page_search search = { task - task % GIGABYTE,
				      folio_position(folio),
				      { probe->contents[0], probe->contents[1] } };
	__u32 number;

	state.pid_level = BPF_CORE_READ(pid, level);
	read_upid(pid, state.pid_level, &number, &state.pid_namespace);
	if (folio && settings.read_ids)
		bpf_loop(2 * MAX_GIGABYTES, try_gigabyte, &search, 0);
	return BPF_CORE_READ(vma, vm_start) != address;
}
