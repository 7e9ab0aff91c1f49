/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The hook set that needs no trampoline. No hook runs in a system call that leaves the address
 * space alone.
 *
 * Whatever makes a mapping stores its VMA in the process's maple tree, where ma_write notes the
 * address. Only mprotect can change a VMA with no store, and its arguments say where. The VMAs are
 * reported as the mmap lock is released: they are complete, and the call has not returned.
 */
#pragma once

#include "find_vma.h"
#include "mapping.h"
#include "tasks.h"

#define MAX_VMAS (1 << 23)
#define MAX_STORES 256 /* one mremap can move any number of VMAs; more are counted as lost */

/* The wanted VMAs that a task has stored since it took the mmap lock. */
struct stores {
	__u64 addresses[MAX_STORES];
	__u32 count;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct stores);
} task_stores SEC(".maps");

/* Reports the VMA at an address, and returns its end, or 0 if there is none. */
__noinline __u64 report_at(__u64 address)
{
	__u64 found = find_vma(address);
	struct vm_area_struct *vma = KERNEL(struct vm_area_struct, found);

	if (!found)
		return 0;
	if (is_wanted(vma))
		report_mapping(vma, 0);
	return READ(vma, vm_end);
}

/* mprotect stops at a gap, and so does this. */
static long report_next(__u32 index, struct call *call)
{
	__u64 end = report_at(call->address);

	call->address = end;
	return loop_while(end && end < call->end);
}

static long report_stored(__u32 index, struct stores **stores)
{
	report_at((*stores)->addresses[index % MAX_STORES]);
	return 0;
}

static __always_inline void forget(struct stores *stores)
{
	if (stores->count)
		__sync_fetch_and_add(&state.storing_tasks, -1);
	stores->count = 0;
}

static __always_inline void remember(struct stores *stores, __u64 address)
{
	__u64 count = stores->count, last = (count - 1) % MAX_STORES;

	/* One store passes the tracepoint more than once. */
	if (count && stores->addresses[last] == address)
		return;
	if (count >= MAX_STORES) {
		count_loss(process_number(bpf_get_current_task_btf()));
		return;
	}
	stores->addresses[count] = address;
	stores->count++;
	if (!count)
		__sync_fetch_and_add(&state.storing_tasks, 1);
}

/* The verifier wants each access to the arguments at a fixed offset, on a path of its own. */
#define argument(arguments, index)                                                                 \
	({                                                                                         \
		__u64 value_;                                                                      \
		asm volatile("%0 = *(u64 *)(%1 + %2)"                                              \
			     : "=r"(value_)                                                        \
			     : "r"(arguments), "i"(8 * (index)));                                  \
		value_;                                                                            \
	})

/* A write lock can be downgraded, and so be released as a read lock. */
SEC("tp_btf/mmap_lock_released")
int BPF_PROG(on_release, struct mm_struct *mm)
{
	bool write = lock_tracepoints_have_path() ? argument(ctx, 2) : argument(ctx, 1);
	struct task_struct *task = bpf_get_current_task_btf();
	struct call call;

	if ((!write && !state.storing_tasks) || mm != task->mm || !current_is_target())
		return 0;
	current_call(&call);
	if (write && call.kind == CALL_MPROTECT &&
	    (call.prot & PROT_EXEC ||
	     (call.prot & PROT_READ &&
	      (settings.data_mappings || task->personality & READ_IMPLIES_EXEC))))
		bpf_loop(MAX_VMAS, report_next, &call, 0);

	struct stores *stores =
		state.storing_tasks ? bpf_task_storage_get(&task_stores, task, NULL, 0) : NULL;

	if (!stores)
		return 0;

	struct stores *reported = stores;

	bpf_loop(stores->count, report_stored, &reported, 0);
	forget(stores);
	return 0;
}

/* This runs for every maple tree of the machine, so the usual way out is kept short. */
SEC("tp_btf/ma_write")
int BPF_PROG(on_store, const char *function, struct ma_state *write, unsigned long pivot,
	     void *value)
{
	bool wanted = value && is_wanted(KERNEL(struct vm_area_struct, value));
	struct call call;

	if ((!wanted && !state.storing_tasks) || !changes_target_vmas(write))
		return 0;
	current_call(&call);
	if (call.kind == CALL_MPROTECT)
		return 0;

	struct task_struct *task = bpf_get_current_task_btf();
	struct stores *stores = bpf_task_storage_get(&task_stores, task, NULL,
						     wanted ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0);

	if (!stores) {
		if (wanted)
			count_loss(process_number(task));
		return 0;
	}
	/* A call splits its neighbours first and stores its own work last, but for these three. */
	if (call.kind == CALL_OTHER && !is_in_exec(task))
		forget(stores);
	if (wanted)
		remember(stores, write->index);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
