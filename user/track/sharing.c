// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "track/sharing.h"

#include "base/clock.h"
#include "base/proc.h"

/* Whether it still has the address space that it had at `time`, so the kernel can speak for it. */
static bool has_same_memory(struct process *process, uint64_t time)
{
	uint64_t now = clock_now();
	struct proc_stat stat;

	if (process->seen_alive < time && proc_stat((pid_t)process->pid, &stat) &&
	    stat.has_memory && stat.started <= process->known_at &&
	    (stat.only_forked || !process->only_forked))
		process->seen_alive = now;
	return process->seen_alive >= time;
}

enum sharing sharing_of(struct process *process, struct process *other, uint64_t time)
{
	if (!process->may_only_share && !other->may_only_share)
		return SHARED;

	int shared = proc_share_memory((pid_t)process->pid, (pid_t)other->pid);

	if (shared < 0 || !has_same_memory(process, time) || !has_same_memory(other, time))
		return UNKNOWABLE;
	return shared ? SHARED : SEPARATE;
}

void sharing_discover(struct processes *processes, uint32_t pid)
{
	struct process *process = processes_find(processes, pid), *parent;
	struct proc_stat stat;

	if (process && process->next_sharer == process && proc_stat((pid_t)pid, &stat) &&
	    stat.has_memory && stat.only_forked &&
	    (parent = processes_find(processes, stat.parent)) &&
	    proc_share_memory((pid_t)pid, stat.parent) > 0) {
		process_join(process, parent);
		process->may_only_share = parent->may_only_share;
	}
}
