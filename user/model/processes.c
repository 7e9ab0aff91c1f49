// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/processes.h"

#include <string.h>
#include <utlist.h>

#include "base/clock.h"

/* Samples are read within this time of the events that they came before. */
#define RETIREMENT SECOND

/* What a process had mapped until `time`, while no sample of it had been read. */
struct retired {
	struct retired *prev, *next;
	uint32_t pid;
	uint64_t time, expires;
	struct address_space *space;
	struct binary *binary;
};

static void retire(struct processes *processes, uint32_t pid, uint64_t time,
		   struct address_space *space, struct binary *binary)
{
	struct retired *retired = NEW(struct retired);

	*retired = (struct retired){ .pid = pid, time, clock_now() + RETIREMENT, space, binary };
	DL_APPEND(processes->retired, retired);
}

static void retire_image(struct processes *processes, struct process *process, uint64_t time)
{
	if (process->sampled || !processes->resolver)
		address_space_unref(TAKE_PTR(process->space));
	retire(processes, process->pid, time, TAKE_PTR(process->space), NULL);
	while (process->threads)
		process_remove_thread(process, process->threads);
	address_space_unref(TAKE_PTR(process->before_loss));
	process_leave_sharers(process);
	process->live_regions = 0;
	process->sampled = false;
	process->image_time = time;
}

static void drop_retired(struct processes *processes, uint64_t now)
{
	while (processes->retired && processes->retired->expires <= now) {
		AUTO_FREE struct retired *retired = processes->retired;

		DL_DELETE(processes->retired, retired);
		address_space_unref(retired->space);
		binary_unref(retired->binary);
	}
}

void processes_tidy(struct processes *processes)
{
	drop_retired(processes, clock_now());
}

void processes_free(struct processes *processes)
{
	while (processes->table)
		processes_remove(processes, processes->table, 0);
	drop_retired(processes, NEVER);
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
		process->space = address_space_create();
		process->known_at = clock_now();
		process->next_sharer = process->previous_sharer = process;
		HASH_ADD(hh, processes->table, pid, sizeof(pid), process);
	}
	return process;
}

void processes_remove(struct processes *processes, struct process *process, uint64_t time)
{
	binary_keep(process->jit_map);
	binary_unref(process->jit_map);
	retire_image(processes, process, time);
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
	struct thread *thread = NULL;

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
		processes_remove(processes, earlier, event->time);

	struct process *parent = processes_find(processes, event->parent_pid);
	const struct thread *creator = process_find_thread(parent, event->parent_tid);
	struct process *process = processes_get(processes, event->pid);

	name_thread(process, event->tid, creator ? creator->comm : (char[16]){ "" });
	if (!is_process || !parent || parent == process)
		return;
	address_space_unref(TAKE(process->space, address_space_ref(parent->space)));
	process->complete = parent->complete;
	process->live_regions = parent->live_regions;
	process->only_forked = true;
	process->image_time = process->known_at = event->time;
	if (parent->before_loss) {
		process->before_loss = address_space_ref(parent->before_loss);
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
		processes_remove(processes, process, event->time);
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
			retire_image(processes, process, event->time);
			process->space = address_space_create();
			process->complete = process->awaits_program = true;
			process->only_forked = false;
			process->known_at = MIN(process->known_at, event->time);
		}
		name_thread(process, event->tid, event->comm);
	}
}

struct insertion {
	struct processes *processes;
	struct process *process;
	uint64_t time;
};

static void note_displaced(void *context, struct binary *binary)
{
	const struct insertion *insertion = context;

	if (!insertion->process->sampled && !binary->kept)
		retire(insertion->processes, insertion->process->pid, insertion->time, NULL,
		       binary_ref(binary));
}

static void keep_region(void *context, const struct region *region)
{
	const struct insertion *insertion = context;
	struct process *process = insertion->process;
	bool may_be_jit = region->mapping.prot & PROT_EXEC && !region->binary &&
			  strcmp(region->mapping.path, LOST_NAME);

	binary_keep(region->binary);
	if (may_be_jit && process && !process->jit_map && insertion->processes->resolver)
		process->jit_map =
			resolver_get_jit_map(insertion->processes->resolver, process->pid);
}

void processes_insert(struct processes *processes, struct process *process,
		      const struct region *region)
{
	struct insertion insertion = { processes, process, region->time };

	address_space_insert(&process->space, region, note_displaced, &insertion);
	if (process->sampled)
		keep_region(&insertion, region);
	processes->some_overgrown |= process_is_overgrown(process);
}

bool process_is_overgrown(const struct process *process)
{
	const size_t spare = 4096;

	return address_space_count(process->space) >= 2 * process->live_regions + spare;
}

struct filtering {
	struct insertion insertion;
	bool (*keeps)(void *context, const struct region *);
	void *context;
};

static bool filter_region(void *context, const struct region *region)
{
	struct filtering *filtering = context;
	bool keeps = filtering->keeps(filtering->context, region);

	if (!keeps && region->binary)
		note_displaced(&filtering->insertion, region->binary);
	return keeps;
}

void processes_filter(struct processes *processes, struct process *process, uint64_t time,
		      bool (*keeps)(void *context, const struct region *), void *context)
{
	address_space_filter(&process->space, filter_region,
			     &(struct filtering){ { processes, process, time }, keeps, context });
	process->live_regions = address_space_count(process->space);
}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static uint64_t merge(struct sighting *sightings, size_t *count)
{
	struct sighting *merged = sightings;
	uint64_t earliest = NEVER;

	qsort(sightings, *count, sizeof(*sightings), compare_sightings);
	for (const struct sighting *next = sightings; next < sightings + *count; next++) {
		if (next->pid != merged->pid)
			*++merged = *next;
		merged->first = MIN(merged->first, next->first);
		merged->last = MAX(merged->last, next->last);
		earliest = MIN(earliest, next->first);
	}
	*count = merged - sightings + 1;
	return earliest;
}

static void keep_retired(struct processes *processes, struct retired *retired)
{
	/* The process is gone, so its JIT's map is wanted at once. */
	struct process gone = { .pid = retired->pid };

	binary_keep(retired->binary);
	if (retired->space)
		address_space_visit(retired->space, keep_region,
				    &(struct insertion){ processes, &gone });
	address_space_unref(TAKE_PTR(retired->space));
	binary_keep(gone.jit_map);
	binary_unref(gone.jit_map);
}

void processes_sighted(struct processes *processes, struct sighting *sightings, size_t *count)
{
	if (!*count)
		return;

	uint64_t earliest = merge(sightings, count);
	struct retired *retired = processes->retired ? processes->retired->prev : NULL;

	for (; retired && retired->expires > earliest + RETIREMENT;
	     retired = retired == processes->retired ? NULL : retired->prev) {
		const struct sighting *seen = bsearch(&(struct sighting){ retired->pid }, sightings,
						      *count, sizeof(*seen), compare_sightings);

		if (seen && seen->first <= retired->time)
			keep_retired(processes, retired);
	}
	for (size_t i = 0; i < *count; i++) {
		struct process *process = processes_find(processes, sightings[i].pid);

		if (!process || process->sampled || sightings[i].last < process->image_time)
			continue;
		process->sampled = true;
		address_space_visit(process->space, keep_region,
				    &(struct insertion){ processes, process });
	}
}

bool processes_just_ended(const struct processes *processes, uint32_t pid)
{
	const struct retired *first = processes->retired;

	for (const struct retired *at = first ? first->prev : NULL; at;
	     at = at == first ? NULL : at->prev) {
		if (at->pid == pid)
			return true;
	}
	return false;
}
