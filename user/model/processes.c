// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/processes.h"

#include <string.h>

#include "base/clock.h"
#include "base/util.h"

static void forget_image(struct process *process)
{
	while (process->threads)
		process_remove_thread(process, process->threads);
	address_space_free(&process->space);
	address_space_free(&process->before_loss);
	process_leave_sharers(process);
	process->live_regions = process->program = 0;
	process->sampled = process->is_distrusted = false;
}

void processes_free(struct processes *processes)
{
	while (processes->table)
		processes_remove(processes, processes->table);
}

struct process *processes_find(const struct processes *processes, uint32_t pid)
{
	struct process *process;

	HASH_FIND(hh, processes->table, &pid, sizeof(pid), process);
	return process;
}

struct process *processes_get(struct processes *processes, uint32_t pid)
{
	struct process *process = processes_find(processes, pid);

	if (!process) {
		process = NEW(struct process);
		process->pid = pid;
		process->known_at = NEVER;
		process->next_sharer = process->previous_sharer = process;
		HASH_ADD(hh, processes->table, pid, sizeof(pid), process);
	}
	return process;
}

void processes_remove(struct processes *processes, struct process *process)
{
	forget_image(process);
	HASH_DEL(processes->table, process);
	free(process);
}

void process_join(struct process *process, struct process *other)
{
	process->previous_sharer = other;
	process->next_sharer = TAKE(other->next_sharer, process);
	process->next_sharer->previous_sharer = process;
}

void process_leave_sharers(struct process *process)
{
	process->next_sharer->previous_sharer = process->previous_sharer;
	process->previous_sharer->next_sharer = process->next_sharer;
	process->next_sharer = process->previous_sharer = process;
	process->may_only_share = false;
}

struct thread *process_find_thread(const struct process *process, uint32_t tid)
{
	struct thread *thread = nullptr;

	if (process)
		HASH_FIND(hh, process->threads, &tid, sizeof(tid), thread);
	return thread;
}

void process_remove_thread(struct process *process, struct thread *thread)
{
	HASH_DEL(process->threads, thread);
	free(thread);
}

static void name_thread(struct process *process, uint32_t tid, const char *comm)
{
	struct thread *thread = process_find_thread(process, tid);

	if (!thread) {
		thread = NEW(struct thread);
		thread->tid = tid;
		HASH_ADD(hh, process->threads, tid, sizeof(tid), thread);
	}
	memmove(thread->comm, comm, sizeof(thread->comm));
}

static void apply_fork(struct processes *processes, const struct task_event *event)
{
	struct process *earlier = processes_find(processes, event->pid);
	bool is_process = event->pid == event->tid;

	if (is_process && earlier)
		processes_remove(processes, earlier);

	struct process *parent = processes_find(processes, event->parent_pid);
	const struct thread *creator = process_find_thread(parent, event->parent_tid);
	struct process *process = processes_get(processes, event->pid);

	name_thread(process, event->tid, creator ? creator->comm : (char[16]){ "" });
	if (!is_process || !parent || parent == process)
		return;
	process->space = address_space_snapshot(&parent->space);
	process->complete = parent->complete;
	process->program = parent->program;
	process->live_regions = parent->live_regions;
	process->only_forked = true;
	process->known_at = event->time;
	if (parent->is_distrusted) {
		process->is_distrusted = true;
		process->before_loss = address_space_snapshot(&parent->before_loss);
		process->lost_since = event->time;
	}
	if (event->fork_kind != FORK_COPIES) {
		process_join(process, parent);
		process->may_only_share =
			event->fork_kind == FORK_MAY_SHARE || parent->may_only_share;
	}
}

static void apply_exit(struct processes *processes, const struct task_event *event)
{
	struct process *process = processes_find(processes, event->pid);
	struct thread *thread = process_find_thread(process, event->tid);

	if (thread)
		process_remove_thread(process, thread);
	if (process && !process->threads)
		processes_remove(processes, process);
}

void processes_apply(struct processes *processes, const struct task_event *event)
{
	if (event->kind == TASK_FORK) {
		apply_fork(processes, event);
	} else if (event->kind == TASK_EXIT) {
		apply_exit(processes, event);
	} else {
		struct process *process = processes_get(processes, event->pid);

		if (event->kind == TASK_EXEC) {
			forget_image(process);
			process->complete = process->awaits_program = true;
			process->only_forked = false;
			process->known_at = MIN(process->known_at, event->time);
		}
		name_thread(process, event->tid, event->comm);
	}
}

static void keep_region(void *, const struct region *region)
{
	binary_keep(region->binary);
}

void processes_insert(struct processes *processes, struct process *process,
		      const struct region *region)
{
	address_space_insert(&process->space, region);
	processes->insertions++;
	if (process->sampled)
		binary_keep(region->binary);
	processes->some_overgrown |= process_is_overgrown(process);
}

bool process_is_overgrown(const struct process *process)
{
	const size_t spare = 4096;

	return process->space.count >= 2 * process->live_regions + spare;
}

void process_note_sampled(struct process *process)
{
	if (process && !TAKE(process->sampled, true))
		address_space_visit(&process->space, keep_region, nullptr);
}

struct process *processes_take_sample(struct processes *processes, const struct sample *sample)
{
	/* Neither the idle task nor one that has been reaped has mappings. */
	struct process *process = sample->pid && sample->pid != KERNEL_PID
					  ? processes_find(processes, sample->pid)
					  : nullptr;

	process_note_sampled(process);
	if (sample->in_kernel)
		process_note_sampled(processes_find(processes, KERNEL_PID));
	return process;
}
