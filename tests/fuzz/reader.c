// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A recording. */
#include <sys/mman.h>

#include "base/io.h"
#include "base/log.h"
#include "fuzz.h"
#include "model/processes.h"
#include "perfdata/inventory.h"
#include "perfdata/replay.h"

static void apply(void *processes, const struct task_event *event)
{
	if (event->kind == TASK_MAPPING)
		processes_insert(processes, processes_get(processes, event->pid),
				 &(struct region){ event->mapping });
	else
		processes_apply(processes, event);
}

static void sample(void *processes, const struct sample *taken)
{
	processes_take_sample(processes, taken);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("input", 0);
	AUTO_FREE char *path = format("/proc/self/fd/%d", fd);
	AUTO(inventory_free) struct inventory inventory = {};
	AUTO(processes_free) struct processes processes = {};
	AUTO_READER struct reader reader, again;

	log_set_level(LOG_ERROR);
	write_all(fd, data, size);
	error_destroy(reader_open(&reader, path) ?: inventory_read(&inventory, &reader));
	error_destroy(reader_open(&again, path)
			      ?: replay(&again, &(struct consumer){ apply, sample, &processes }));
	return 0;
}
