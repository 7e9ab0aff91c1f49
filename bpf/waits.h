/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What the two ways to time waits share: switch.bpf.c and poll.bpf.c. A thread's stacks do not
 * change while it waits, so both have the kernel dump its user stack afterwards, and only if the
 * wait is chosen.
 */
#pragma once

#include "target.h"
#include "wait_record.h"

#define LONGEST_SWITCH 10000

struct wait_state waits;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 1); /* the loader sets it */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} events SEC(".maps");

/* The kernel adds the current thread's user registers and stack. */
static __always_inline void send_wait(void *context, struct wait_record *wait)
{
	bpf_perf_event_output(context, &events, BPF_F_CURRENT_CPU, wait, sizeof(*wait));
}

static __always_inline __u64 count_frames(long size)
{
	return size > 0 ? (__u64)size / sizeof(__u64) : 0;
}

static __always_inline __u64 count_switches(struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static __always_inline bool is_marked(__u32 pid)
{
	return pid && (settings.scope == SCOPE_ALL || has_mark(pid));
}

static __always_inline void mark_child(struct task_struct *child)
{
	if (child->pid == child->tgid && settings.scope == SCOPE_MARKED)
		mark_process(thread_number(child), settings.follow_children && current_is_target());
}

static __always_inline void describe_sleeper(struct task_struct *task,
					     struct sleeper_record *sleeper)
{
	sleeper->task = address_of(task);
	sleeper->pid = process_number(task);
	sleeper->tid = thread_number(task);
	bpf_probe_read_kernel(sleeper->registers, USER_REGISTERS_SIZE,
			      (void *)bpf_task_pt_regs(task));
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
