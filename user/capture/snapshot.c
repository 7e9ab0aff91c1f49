// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/snapshot.h"

#include <errno.h>
#include <string.h>

#include "base/io.h"
#include "target/maps.h"

struct visit {
	struct task_event event;
	const struct task_sink *sink;
};

static void add_thread(pid_t pid, pid_t tid, uint64_t time, const struct task_sink *sink)
{
	struct task_event event = { TASK_RENAME, pid, tid, time };
	AUTO_FREE char *path = format("/proc/%d/task/%d/comm", pid, tid);
	AUTO_BUFFER struct buffer line = {};

	if (read_file(path, &line) || !line.size)
		return;
	memcpy(event.comm, line.data, MIN(line.size - 1, sizeof(event.comm) - 1));
	sink->take(sink->context, &event);
}

static bool add_mapping(void *context, const struct mapping *mapping)
{
	struct visit *visit = context;

	visit->event.mapping = *mapping;
	visit->sink->take(visit->sink->context, &visit->event);
	return true;
}

int snapshot_process(pid_t pid, uint64_t time, const struct task_sink *sink)
{
	AUTO_PIDS struct pids threads = {};
	int result = -ESRCH;

	proc_threads(pid, &threads);
	for (size_t i = 0; i < threads.count; i++)
		add_thread(pid, threads.values[i], time, sink);
	/* A main thread that has ended shows no mappings, but the others do. */
	for (size_t i = 0; i < threads.count && (result == -ESRCH || result == -ENOENT); i++) {
		struct visit visit = { { TASK_MAPPING, pid, threads.values[i], time }, sink };

		result = proc_mappings(threads.values[i], add_mapping, &visit);
	}
	return result;
}
