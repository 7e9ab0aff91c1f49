// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/first_state.h"

#include <errno.h>

#include "capture/kernel.h"
#include "track/resync.h"
#include "track/sharing.h"

static void note_lowest(void *context, const struct task_event *event)
{
	uint64_t *lowest = context;

	*lowest = MIN(*lowest, event->mapping.start);
}

static void describe_kernel(struct recording *recording)
{
	const struct event_list *events = &recording->settings->events;
	const struct task_sink sink = { tracker_take, &recording->tracker };
	uint64_t first_hook = UINT64_MAX;
	bool samples_kernel = false;

	for (size_t i = 0; i < events->count; i++)
		samples_kernel |= !events->events[i].attr.exclude_kernel;
	if (!samples_kernel)
		return;
	source_describe(recording->source, &(struct task_sink){ note_lowest, &first_hook });
	recording->kernel_hidden = !kernel_snapshot(&sink, first_hook);
	source_describe(recording->source, &sink);
}

struct error *describe_targets(struct recording *recording)
{
	AUTO_PIDS struct pids running = {};
	struct error *no_proc = proc_check();
	pid_t command = recording->child.pid;

	recording->has_proc = !no_proc;
	error_destroy(no_proc);
	describe_kernel(recording);
	if (recording->target.kind == TARGET_COMMAND)
		tracker_take(&recording->tracker,
			     &(struct task_event){ TASK_RENAME, command, command,
						   .comm = "bidrec-exec" });
	target_list_processes(&recording->target, &running);
	for (size_t i = 0; i < running.count; i++) {
		int result = resync_process(&recording->tracker, running.values[i], TIME_BEFORE);

		if (result == -EACCES && target_was_chosen(&recording->target, running.values[i]))
			return error_remedy(error_errno(-result, "cannot read /proc/%d/maps",
							running.values[i]),
					    "use sudo, or CAP_SYS_PTRACE");
	}
	for (size_t i = 0; i < running.count; i++)
		sharing_discover(&recording->tracker.processes, running.values[i]);
	return nullptr;
}
