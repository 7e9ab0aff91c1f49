/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which tasks are recorded, and the pids that the recorder knows them by. */
#pragma once

#include "kernel.h"

const volatile struct ring_settings settings;
struct ring_state state;

#ifndef IS_NESTED
#define IS_NESTED settings.nested
#endif

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, BITMAP_WORDS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} targets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(max_entries, MAX_CGROUPS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} cgroups SEC(".maps");

/* A task's number in the recorder's pid namespace, or 0 if it has none there. */
__noinline __u32 nested_number(__u64 task_address)
{
	__u64 pid = (__u64)BPF_CORE_READ((struct task_struct *)task_address, thread_pid);
	struct upid *upid = (void *)(pid + state.kernel.upid_at);

	if ((__u32)read_word(pid + state.kernel.pid_level_at) < state.kernel.pid_level ||
	    (__u64)BPF_CORE_READ(upid, ns) != state.kernel.pid_namespace)
		return 0;
	return BPF_CORE_READ(upid, nr);
}

static __always_inline __u32 thread_number(struct task_struct *task)
{
	return IS_NESTED ? nested_number(address_of(task)) : (__u32)task->pid;
}

static __always_inline __u32 process_number(struct task_struct *task)
{
	return IS_NESTED ? nested_number(address_of(task->group_leader)) : (__u32)task->tgid;
}

static __always_inline __u64 *target_word(__u32 pid)
{
	__u32 index = pid / 64;

	return bpf_map_lookup_elem(&targets, &index);
}

static __always_inline bool has_mark(__u32 pid)
{
	__u64 *word = target_word(pid);

	return word && *word >> (pid % 64) & 1;
}

static __always_inline bool in_target_cgroup(void)
{
	for (__u32 i = 0; i < settings.cgroup_count && i < MAX_CGROUPS; i++) {
		if (bpf_current_task_under_cgroup(&cgroups, i) == 1)
			return true;
	}
	return false;
}

static __always_inline bool current_is_target(void)
{
	__u32 pid = process_number(bpf_get_current_task_btf());

	if (settings.scope != SCOPE_MARKED)
		return pid && (settings.scope == SCOPE_ALL || in_target_cgroup());
	return has_mark(pid);
}

/* Every new process gets its bit set or cleared, so a reused pid is never taken for a target. */
static __always_inline void mark_process(__u32 pid, bool is_target)
{
	__u64 *word = target_word(pid), bit = 1ULL << (pid % 64);

	/* The bit changes only here and now, so an atomic addition is enough to flip it. */
	if (word && pid && is_target != !!(*word & bit))
		__sync_fetch_and_add(word, is_target ? bit : -bit);
}

/* Lets one event for each CPU sample any number of threads. Returning 0 drops the sample. */
SEC("perf_event")
int filter_sample(void *context)
{
	return current_is_target();
}
