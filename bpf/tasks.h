/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Forks, execs, renames and exits. Both hook sets use these tracepoints. */
#pragma once

#include "emit.h"

SEC("tp_btf/task_newtask")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	struct task_struct *parent = bpf_get_current_task_btf();
	bool is_thread = child->pid != child->tgid;
	bool wanted = current_is_target() && (is_thread || settings.follow_children);
	struct ring_task record = { 0 };

	if (!is_thread && settings.scope == SCOPE_MARKED)
		mark_process(thread_number(child), wanted);
	if (!wanted)
		return 0;
	fill_head(&record.head, child, RING_FORK);
	if (child->mm == parent->mm)
		record.head.flags = RING_SHARES_VM;
	record.parent_pid = process_number(parent);
	record.parent_tid = thread_number(parent);
	emit(&record, sizeof(record), false);
	return 0;
}

/* An exec renames its task before it maps the new program, which is the order that readers need. */
SEC("tp_btf/task_rename")
int BPF_PROG(on_rename, struct task_struct *task, const char *comm)
{
	struct ring_task record = { 0 };

	if (!current_is_target())
		return 0;
	fill_head(&record.head, task, is_in_exec(task) ? RING_EXEC : RING_RENAME);
	bpf_probe_read_kernel_str(record.comm, sizeof(record.comm), comm);
	emit(&record, sizeof(record), false);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
	struct ring_task record = { 0 };

	if (!current_is_target())
		return 0;
	fill_head(&record.head, task, RING_EXIT);
	record.parent_pid = record.parent_tid = process_number(task->real_parent);
	emit(&record, sizeof(record), false);
	return 0;
}
