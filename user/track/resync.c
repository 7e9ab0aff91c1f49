// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "track/resync.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/proc.h"
#include "capture/snapshot.h"

/* Moved text has the rest of its binary at most this many file or code mappings away. */
#define NEIGHBOURHOOD 2

#define WINDOW (2 * NEIGHBOURHOOD + 1)

struct resync {
	struct tracker *tracker;
	uint32_t pid;
	uint64_t since, now, known_at;
	bool is_stranger;
	struct pids threads;
	struct task_event window[WINDOW]; /* the last mappings, with paths of their own */
	size_t count;			  /* of all so far */
	char *program;			  /* its path, after a loss */
};

static void add_thread(struct resync *resync, const struct task_event *seen)
{
	const struct process *process = processes_find(&resync->tracker->processes, seen->pid);
	const struct thread *thread = process_find_thread(process, seen->tid);
	struct task_event event = *seen;

	pids_add(&resync->threads, (pid_t)seen->tid);
	event.time = resync->since;
	if (!thread || strcmp(thread->comm, seen->comm))
		tracker_take(resync->tracker, &event);
}

static bool may_be_moved_text(const struct mapping *mapping)
{
	return mapping->prot & PROT_EXEC &&
	       (mapping->has_file
			? strstr(mapping->path, DELETED_SUFFIX) || mapping->flags & MAP_SHARED
			: *mapping->path != '[');
}

static struct origin neighbour(const struct resync *resync, size_t index, int direction)
{
	const struct mapping *mapping = &resync->window[index % WINDOW].mapping;

	if (!resync->tracker->resolver || !may_be_moved_text(mapping))
		return (struct origin){};
	for (int step = 0; step < NEIGHBOURHOOD && (index += direction) < resync->count; step++) {
		const struct task_event *event = &resync->window[index % WINDOW];
		const struct mapping *other = &event->mapping;

		if (other->has_file && other->file.inode == mapping->file.inode)
			break;
		if (other->has_file && other->flags & MAP_PRIVATE && !may_be_moved_text(other))
			return (struct origin){ resolver_get(resync->tracker->resolver, event,
							     true),
						{ other->start, other->end, other->offset } };
	}
	return (struct origin){};
}

static bool covers(const struct mapping *known, const struct mapping *seen)
{
	return known->start <= seen->start && known->end >= seen->end &&
	       known->file.inode == seen->file.inode &&
	       (!seen->has_file || known->offset - known->start == seen->offset - seen->start);
}

static bool is_covered(const struct address_space *space, const struct mapping *mapping)
{
	const struct region *known = address_space_find(space, mapping->start, mapping->end);

	return known && covers(&known->mapping, mapping);
}

/*
 * After a loss, a library may have made way for another and come back, so it is known only from
 * now on. The program and the vdso cannot have.
 */
static uint64_t stamp_after_loss(const struct resync *resync, const struct process *process,
				 const struct mapping *mapping)
{
	bool is_fixed =
		!strcmp(mapping->path, VDSO_NAME) || !strcmp(mapping->path, resync->program);

	return is_fixed && is_covered(&process->before_loss, mapping) ? resync->since + 1
								      : resync->now;
}

/* With no loss, what was not known has been there all along. */
static void add_mapping(struct resync *resync, size_t index)
{
	const struct task_event *event = &resync->window[index % WINDOW];
	const struct mapping *mapping = &event->mapping;
	const struct process *process = processes_get(&resync->tracker->processes, resync->pid);
	uint64_t stamp = resync->since;

	if (!tracker_wants(resync->tracker, mapping))
		return;
	if (process->is_distrusted)
		stamp = stamp_after_loss(resync, process, mapping);
	else if (stamp != TIME_BEFORE &&
		 address_space_find(&process->space, mapping->start, mapping->end))
		return;
	tracker_add_mapping(
		resync->tracker, event, stamp,
		(struct origin[]){ neighbour(resync, index, -1), neighbour(resync, index, 1) });
}

static void drop_ended_threads(struct resync *resync)
{
	struct processes *processes = &resync->tracker->processes;
	struct process *process = processes_find(processes, resync->pid);
	struct thread *thread, *following;

	if (!process)
		return;
	pids_sort(&resync->threads);
	HASH_ITER(hh, process->threads, thread, following) {
		if (!pids_has(&resync->threads, (pid_t)thread->tid))
			process_remove_thread(process, thread);
	}
	process->complete = true;
	process->live_regions = process->space.count;
	process->known_at = MIN(process->known_at, resync->now);
	if (TAKE(process->is_distrusted, false))
		process->resynced = resync->now;
	address_space_free(&process->before_loss);
	if (!process->threads)
		processes_remove(processes, process);
}

/* Its exit may have been lost, and its pid be a stranger's by now. */
static void check_identity(struct resync *resync)
{
	struct proc_stat stat;

	resync->is_stranger |=
		resync->since != TIME_BEFORE &&
		(!proc_stat((pid_t)resync->pid, &stat) || stat.started > resync->known_at);
}

/* A mapping is added once its later neighbours have come. */
static void take(void *context, const struct task_event *event)
{
	struct resync *resync = context;
	struct task_event *slot = &resync->window[resync->count % WINDOW];

	if (!(event->kind == TASK_MAPPING ? resync->count : resync->threads.count))
		check_identity(resync);
	if (resync->is_stranger)
		return;
	if (event->kind != TASK_MAPPING) {
		add_thread(resync, event);
	} else if (event->mapping.prot & (event->mapping.has_file ? ~0U : PROT_EXEC)) {
		free((char *)slot->mapping.path);
		*slot = *event;
		slot->mapping.path = must(strdup(event->mapping.path));
		if (++resync->count > NEIGHBOURHOOD)
			add_mapping(resync, resync->count - 1 - NEIGHBOURHOOD);
	}
}

static void free_resync(struct resync *resync)
{
	for (size_t i = 0; i < WINDOW; i++)
		free((char *)resync->window[i].mapping.path);
	free(resync->program);
	pids_free(&resync->threads);
}

static char *program_of(uint32_t pid)
{
	AUTO_FREE char *link = format("/proc/%u/exe", pid);
	char path[PATH_MAX];
	ssize_t size = readlink(link, path, sizeof(path));

	return must(strndup(path, MAX(size, 0)));
}

int resync_process(struct tracker *tracker, uint32_t pid, uint64_t since)
{
	struct process *process = processes_find(&tracker->processes, pid);
	AUTO(free_resync)
	struct resync resync = {
		.tracker = tracker,
		.pid = pid,
		.since = since,
		.now = clock_now(),
		.known_at = MIN(process ? process->known_at : NEVER, since + 1),
		.program = process && process->is_distrusted ? program_of(pid) : nullptr,
	};
	int result = snapshot_process((pid_t)pid, resync.now, &(struct task_sink){ take, &resync });

	for (size_t left = MIN(resync.count, NEIGHBOURHOOD); left; left--)
		add_mapping(&resync, resync.count - left);
	if (resync.is_stranger)
		resync.threads.count = 0;
	drop_ended_threads(&resync);
	return result;
}

void resync_distrusted(struct tracker *tracker)
{
	struct process *process, *following;

	HASH_ITER(hh, tracker->processes.table, process, following) {
		if (process->is_distrusted)
			resync_process(tracker, process->pid, process->lost_since);
	}
}

struct live_ranges {
	const struct tracker *tracker;
	struct range *ranges; /* in order; grown by APPEND */
	size_t count;
};

static void add_live_range(void *context, const struct task_event *event)
{
	struct live_ranges *live = context;

	if (event->kind == TASK_MAPPING && tracker_wants(live->tracker, &event->mapping))
		*APPEND(live->ranges, live->count) =
			(struct range){ event->mapping.start, event->mapping.end };
}

static int compare_with_range(const void *region, const void *element)
{
	const struct mapping *mapping = &((const struct region *)region)->mapping;
	const struct range *range = element;

	return mapping->end <= range->start ? -1 : mapping->start >= range->end;
}

static bool is_live(void *context, const struct region *region)
{
	const struct live_ranges *live = context;

	return bsearch(region, live->ranges, live->count, sizeof(struct range), compare_with_range);
}

void resync_forget_unmapped(struct tracker *tracker)
{
	if (!TAKE(tracker->processes.some_overgrown, false))
		return;
	for (struct process *process = tracker->processes.table; process;
	     process = process->hh.next) {
		if (process->pid == KERNEL_PID || !process_is_overgrown(process))
			continue;

		struct live_ranges live = { tracker };
		uint64_t now = clock_now();

		snapshot_process((pid_t)process->pid, now,
				 &(struct task_sink){ add_live_range, &live });
		if (live.count)
			address_space_filter(&process->space, is_live, &live);
		process->live_regions = process->space.count;
		free(live.ranges);
	}
}
