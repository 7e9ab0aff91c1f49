// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/history.h"

#include <sys/mman.h>

void history_free(struct history *history)
{
	processes_free(&history->processes);
	build_ids_free(&history->ids);
}

static void take_mapping(struct history *history, const struct task_event *event)
{
	struct region region = { event->mapping, event->time };

	if (!(region.mapping.prot & PROT_EXEC))
		return;
	region.mapping.id = *build_ids_find(&history->ids, &region.mapping);

	struct process *process = processes_get(&history->processes, event->pid);

	if (strcmp(region.mapping.path, LOST_NAME))
		region.binary =
			&modules_get(history->modules, event->pid, &region.mapping)->module.binary;
	process->program = process->program ?: region.mapping.start;
	processes_insert(&history->processes, process, &region);
}

static void take_exit(struct history *history, const struct task_event *event)
{
	auto oldest = &history->exits[history->exit_count++ % LINGERING_EXITS];

	if (oldest->tid)
		processes_apply(&history->processes,
				&(struct task_event){ TASK_EXIT, oldest->pid, oldest->tid });
	oldest->pid = event->pid;
	oldest->tid = event->tid;
}

void history_take(struct history *history, const struct task_event *event)
{
	if (event->kind == TASK_MAPPING) {
		take_mapping(history, event);
	} else if (event->kind == TASK_EXIT) {
		take_exit(history, event);
	} else {
		/* An exec from another thread takes the number of the first. */
		for (size_t i = 0; i < LINGERING_EXITS; i++)
			history->exits[i].tid *= history->exits[i].tid != event->tid;
		processes_apply(&history->processes, event);
	}
}
