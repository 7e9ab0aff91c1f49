// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/survey.h"

#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/proc.h"
#include "maps/snapshot.h"

#define UNKNOWN_NAME "[lost]"

/* Moved text has the rest of its binary at most this many file or code mappings away. */
#define NEIGHBOURHOOD 2

struct survey {
	struct tracker *tracker;
	uint32_t pid;
	uint64_t since, now;
	struct pids threads;
	struct task_event *mappings; /* with paths of their own; grown by APPEND */
	size_t count;
};

static void add_thread(struct survey *survey, const struct task_event *seen)
{
	const struct process *process = processes_find(&survey->tracker->processes, seen->pid);
	const struct thread *thread = process_find_thread(process, seen->tid);
	struct task_event event = *seen;

	pids_add(&survey->threads, (pid_t)seen->tid);
	event.time = survey->since;
	if (!thread || strcmp(thread->comm, seen->comm))
		tracker_take(survey->tracker, &event);
}

static void collect(void *context, const struct task_event *event)
{
	struct survey *survey = context;

	if (event->kind != TASK_MAPPING) {
		add_thread(survey, event);
	} else if (event->mapping.prot & (event->mapping.has_file ? ~0U : PROT_EXEC)) {
		struct task_event *copy = APPEND(survey->mappings, survey->count);

		*copy = *event;
		copy->mapping.path = must(strdup(event->mapping.path));
	}
}

static bool may_be_moved_text(const struct mapping *mapping)
{
	return mapping->prot & PROT_EXEC &&
	       (mapping->has_file
			? strstr(mapping->path, DELETED_SUFFIX) || mapping->flags & MAP_SHARED
			: *mapping->path != '[');
}

static struct origin neighbour(const struct survey *survey, size_t index, int direction)
{
	const struct mapping *mapping = &survey->mappings[index].mapping;

	if (!survey->tracker->resolver || !may_be_moved_text(mapping))
		return (struct origin){ 0 };
	for (int step = 0; step < NEIGHBOURHOOD && (index += direction) < survey->count; step++) {
		const struct task_event *event = &survey->mappings[index];
		const struct mapping *other = &event->mapping;

		if (other->has_file && other->file.inode == mapping->file.inode)
			break;
		if (other->has_file && other->flags & MAP_PRIVATE && !may_be_moved_text(other))
			return (struct origin){ resolver_get(survey->tracker->resolver, event,
							     true),
						{ other->start, other->end, other->offset } };
	}
	return (struct origin){ 0 };
}

static bool covers(const struct mapping *known, const struct mapping *seen)
{
	return known->start <= seen->start && known->end >= seen->end &&
	       known->file.inode == seen->file.inode &&
	       (!seen->has_file || known->offset - known->start == seen->offset - seen->start);
}

/*
 * Where nothing was known, the mapping is dated back to the loss. Where something else was, nobody
 * knows when it changed, so the samples in between get no name rather than a wrong one.
 */
static void add_mapping(struct survey *survey, size_t index)
{
	const struct task_event *event = &survey->mappings[index];
	const struct mapping *mapping = &event->mapping;
	const struct process *process = processes_get(&survey->tracker->processes, survey->pid);
	const struct region *known = space_find(process->space, mapping->start, mapping->end);
	uint64_t stamp = known && survey->since != TIME_BEFORE ? survey->now : survey->since;

	if (known && covers(&known->mapping, mapping)) {
		/* The same inode can be another file by now. */
		if (!mapping->has_file)
			return;
	} else if (stamp != survey->since) {
		struct task_event gap = { TASK_MAPPING, event->pid, event->tid,
					  MAX(survey->since, known->time + 2),
					  .mapping = { mapping->start, mapping->end, 0,
						       mapping->prot, mapping->flags,
						       .path = UNKNOWN_NAME } };

		tracker_take(survey->tracker, &gap);
	}
	tracker_add_mapping(
		survey->tracker, event, stamp,
		(struct origin[]){ neighbour(survey, index, -1), neighbour(survey, index, 1) });
}

static void drop_ended_threads(struct survey *survey)
{
	struct processes *processes = &survey->tracker->processes;
	struct process *process = processes_find(processes, survey->pid);
	struct thread *thread, *following;

	if (!process)
		return;
	pids_sort(&survey->threads);
	HASH_ITER(hh, process->threads, thread, following) {
		if (!pids_has(&survey->threads, (pid_t)thread->tid))
			process_remove_thread(process, thread);
	}
	process->complete = true;
	if (!process->threads)
		processes_remove(processes, process, survey->now);
}

int survey_process(struct tracker *tracker, uint32_t pid, uint64_t since)
{
	struct survey survey = { tracker, pid, since, clock_now() };
	int result =
		snapshot_process((pid_t)pid, survey.now, &(struct task_sink){ collect, &survey });

	for (size_t i = 0; i < survey.count; i++) {
		if (tracker_wants(tracker, &survey.mappings[i].mapping))
			add_mapping(&survey, i);
	}
	drop_ended_threads(&survey);
	while (survey.count)
		free((char *)survey.mappings[--survey.count].mapping.path);
	free(survey.mappings);
	pids_free(&survey.threads);
	return result;
}

void survey_all(struct tracker *tracker, uint64_t since)
{
	struct process *process, *following;

	HASH_ITER(hh, tracker->processes.table, process, following) {
		if (process->pid != KERNEL_PID)
			survey_process(tracker, process->pid, since);
	}
}
