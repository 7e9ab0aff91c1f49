// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "track/reconciler.h"

#include <string.h>

#include "base/clock.h"
#include "track/resync.h"
#include "track/sharing.h"

#define USER_SPACE_END (1ULL << 56)

/* A process that has been sampled, and whose mappings are not all known. */
struct unannounced {
	UT_hash_handle hh;
	uint32_t pid;
	uint64_t first_sample;
};

static void distrust(struct tracker *tracker, struct process *process, uint64_t time)
{
	if (process->is_distrusted || process->pid == KERNEL_PID)
		return;
	process->is_distrusted = true;
	process->before_loss = address_space_snapshot(&process->space);
	process->lost_since = time;
	process->awaits_program = false;
	/* Its exec may be among what is lost. */
	process->may_only_share = process->next_sharer != process;
	tracker_blank(tracker, process->pid, 0, USER_SPACE_END, time);
	if (process->resynced >= time) {
		process->lost_since = process->resynced + 2;
		tracker_blank(tracker, process->pid, 0, USER_SPACE_END, process->lost_since);
	}
}

static bool is_losing(const struct reconciler *reconciler, uint32_t pid)
{
	const struct pids *losers = &reconciler->loss.processes;

	return reconciler->loss_has_begun && (!losers->count || pids_has(losers, (pid_t)pid));
}

static void distrust_with_sharers(struct reconciler *reconciler, struct process *process,
				  uint64_t time)
{
	if (process->is_distrusted)
		return;
	distrust(reconciler->tracker, process, time);
	FOR_EACH_SHARER(other, process)
		distrust(reconciler->tracker, other, time);
}

static void begin_loss(struct reconciler *reconciler)
{
	struct processes *processes = &reconciler->tracker->processes;

	if ((!reconciler->loss.count && !reconciler->loss.skips) ||
	    TAKE(reconciler->loss_has_begun, true))
		return;
	for (struct process *process = processes->table; process; process = process->hh.next) {
		if (is_losing(reconciler, process->pid))
			distrust_with_sharers(reconciler, process, reconciler->loss.since);
	}
}

void reconciler_begin(struct reconciler *reconciler, struct loss loss)
{
	reconciler->loss = loss;
	reconciler->loss_has_begun = false;
	if (loss.count || loss.skips)
		reconciler->last_loss = clock_now();
}

void reconciler_end(struct reconciler *reconciler)
{
	begin_loss(reconciler);
	pids_free(&reconciler->loss.processes);
}

static bool has_other_code(const struct process *process, const struct mapping *mapping)
{
	const struct region *region;

	for (uint64_t at = mapping->start;
	     (region = address_space_find(&process->space, at, mapping->end));
	     at = region->mapping.end) {
		const struct mapping *old = &region->mapping;

		if (old->file.inode != mapping->file.inode || strcmp(old->path, mapping->path) ||
		    (old->has_file && old->offset - old->start != mapping->offset - mapping->start))
			return true;
	}
	return false;
}

static void pass_to_sharers(struct tracker *tracker, struct process *process,
			    const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	bool is_alone = true;

	FOR_EACH_SHARER(other, process) {
		enum sharing sharing = sharing_of(process, other, event->time);
		struct task_event copy = *event;

		copy.pid = copy.tid = other->pid;
		is_alone &= sharing == SEPARATE;
		if (sharing == SHARED && !other->is_distrusted)
			tracker_take(tracker, &copy);
		else if (sharing == UNKNOWABLE && has_other_code(other, mapping))
			tracker_blank(tracker, other->pid, mapping->start, mapping->end,
				      event->time);
	}
	if (is_alone)
		process_leave_sharers(process);
}

static void note_unsampled(struct reconciler *reconciler, struct process *process,
			   const struct task_event *event)
{
	const struct thread *thread = process_find_thread(process, event->tid);
	struct unsampled *unsampled = &reconciler->unsampled;

	if (!reconciler->events_follow_tasks || event->time < reconciler->started ||
	    !TAKE(process->awaits_program, false))
		return;
	unsampled->count++;
	for (size_t i = 0; thread && i < MAX_UNSAMPLED_NAMES; i++) {
		if (!*unsampled->names[i] || !strcmp(unsampled->names[i], thread->comm)) {
			memcpy(unsampled->names[i], thread->comm, sizeof(thread->comm));
			break;
		}
	}
}

static void take_mapping(struct reconciler *reconciler, const struct task_event *event)
{
	struct tracker *tracker = reconciler->tracker;
	struct process *process = processes_get(&tracker->processes, event->pid);

	if (event->mapping.no_events)
		note_unsampled(reconciler, process, event);
	process->awaits_program = false;
	process->known_at = MIN(process->known_at, event->time);
	if (is_losing(reconciler, event->pid))
		distrust_with_sharers(reconciler, process, event->time);
	if (!tracker_wants(tracker, &event->mapping))
		return;
	if (process->is_distrusted) {
		reconciler->ignored++;
		return;
	}
	tracker_take(tracker, event);
	pass_to_sharers(tracker, process, event);
}

static void take_task_event(struct reconciler *reconciler, const struct task_event *event)
{
	struct processes *processes = &reconciler->tracker->processes;
	struct process *process = processes_find(processes, event->pid);

	/* To side-band events, the kernel's taking them away looks like the end of the task. */
	if (process && event->kind == TASK_EXIT && event->may_be_detached)
		note_unsampled(reconciler, process, event);
	tracker_take(reconciler->tracker, event);
	process = processes_find(processes, event->pid);
	if (process)
		process->known_at = MIN(process->known_at, event->time);
	if (process && is_losing(reconciler, event->pid))
		distrust_with_sharers(reconciler, process, event->time + 1);
}

void reconciler_take(void *context, const struct task_event *event)
{
	struct reconciler *reconciler = context;

	/* Before Linux 5.13, side-band events cannot follow threads without following children. */
	if (reconciler->only && !pids_has(reconciler->only, (pid_t)event->pid))
		return;
	if (event->time >= reconciler->loss.since)
		begin_loss(reconciler);
	(event->kind == TASK_MAPPING ? take_mapping : take_task_event)(reconciler, event);
}

/* One that has only kernel samples is ending, unless processes can come with no fork. */
static void note_unannounced(struct reconciler *reconciler, const struct sample *sample)
{
	struct unannounced *entry;

	if (!sample->pid || sample->pid == KERNEL_PID ||
	    (sample->in_kernel && !reconciler->processes_move_in && !reconciler->last_loss))
		return;
	HASH_FIND(hh, reconciler->unannounced, &sample->pid, sizeof(sample->pid), entry);
	if (!entry) {
		entry = NEW(struct unannounced);
		*entry = (struct unannounced){ .pid = sample->pid, .first_sample = NEVER };
		HASH_ADD(hh, reconciler->unannounced, pid, sizeof(entry->pid), entry);
	}
	entry->first_sample = MIN(entry->first_sample, sample->time);
}

const struct process *reconciler_take_sample(struct reconciler *reconciler,
					     const struct sample *sample)
{
	if (sample->time >= reconciler->loss.since)
		begin_loss(reconciler);

	const struct process *process =
		processes_take_sample(&reconciler->tracker->processes, sample);

	if (!process || !process->complete)
		note_unannounced(reconciler, sample);
	return process;
}

static void adopt(struct reconciler *reconciler, uint32_t pid, uint64_t since)
{
	struct tracker *tracker = reconciler->tracker;
	struct processes *processes = &tracker->processes;
	const struct process *process = processes_find(processes, pid);
	struct proc_stat stat;

	if (process ? process->complete : !proc_stat((pid_t)pid, &stat) || stat.is_ending)
		return;
	if (since < reconciler->last_loss)
		distrust(tracker, processes_get(processes, pid), since - 2);
	resync_process(tracker, pid, since);
	sharing_discover(processes, pid);
	process_note_sampled(processes_find(processes, pid));
}

void reconciler_adopt(struct reconciler *reconciler, bool has_proc)
{
	struct unannounced *entry = reconciler->unannounced;

	HASH_CLEAR(hh, reconciler->unannounced);
	for (; entry; free(TAKE(entry, entry->hh.next))) {
		if (has_proc)
			adopt(reconciler, entry->pid, entry->first_sample - 1);
	}
}
