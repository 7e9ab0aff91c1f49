/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What /proc says about processes. Any of them may end while it is being read. */
#pragma once

#include <sys/types.h>

#include "base/task_event.h"
#include "base/util.h"

struct pids {
	pid_t *values; /* grown by APPEND */
	size_t count;
};

#define AUTO_PIDS AUTO(pids_free)
void pids_free(struct pids *pids);
void pids_add(struct pids *pids, pid_t pid);
/* Sorts them and drops repeats. */
void pids_sort(struct pids *pids);
bool pids_has(const struct pids *sorted, pid_t pid);

/* These add to `pids`. */
void proc_processes(struct pids *pids);
void proc_threads(pid_t pid, struct pids *pids);

/* The first or the last number on the line of /proc/PID/status that starts with `label`, or -1. */
long proc_status(pid_t pid, const char *label, bool last);

/* Parses a line of /proc/PID/maps in place. The path points into the line. */
bool proc_parse_mapping(char *line, struct mapping *mapping);

/* Calls `visit` for each mapping, until it returns false. Returns 0 or a negative errno value. */
int proc_mappings(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
		  void *context);

/* A device number in the kernel's own encoding, which struct file_key uses. */
static inline uint32_t kernel_device(uint32_t major, uint32_t minor)
{
	return major << 20 | minor;
}
