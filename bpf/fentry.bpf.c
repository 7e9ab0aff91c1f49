// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The hook set for kernels that allow trampolines. */
#include "find_vma.h"
#include "mapping.h"
#include "tasks.h"

/* The kernel calls this for mmap, mprotect, brk and exec, with the VMA complete. */
SEC("fentry/perf_event_mmap")
int BPF_PROG(on_mmap, struct vm_area_struct *vma)
{
	if (current_is_target() && is_wanted(vma))
		report_mapping(vma, 0);
	return 0;
}

/* mremap does not call it, and has no function of its own that every kernel keeps. */
SEC("tp_btf/ma_write")
int BPF_PROG(on_store, const char *function, struct ma_state *write, unsigned long pivot,
	     void *value)
{
	struct call call;

	if (!value || !changes_target_vmas(write))
		return 0;
	current_call(&call);
	if (call.kind == CALL_MREMAP && is_wanted(value))
		report_mapping(value, 1);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
