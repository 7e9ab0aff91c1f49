/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What /proc says about processes. Any of them may end while it is being read. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/util.h"

struct pids {
	pid_t *values; /* grown by APPEND */
	size_t count;
};

#define AUTO_PIDS AUTO(pids_free)
void pids_free(struct pids *pids);
void pids_add(struct pids *pids, pid_t pid);
/* Adds those of a list, with commas or with the spaces and line ends that pidof and pgrep print. */
[[nodiscard]] struct error *pids_parse(struct pids *pids, const char *list);

/* Sorts them and drops repeats. */
void pids_sort(struct pids *pids);
bool pids_has(const struct pids *sorted, pid_t pid);

/* These add to `pids`. */
void proc_processes(struct pids *pids);
void proc_threads(pid_t pid, struct pids *pids);

/* Adds all that descend from these processes, but for one process and its own descendants. */
void proc_descendants(struct pids *family, pid_t left_out);

/* The first or the last number on the line of /proc/PID/status that starts with `label`, or -1. */
long proc_status(pid_t pid, const char *label, bool last);

/* How often a thread has left a CPU; -1 if it is running now, or has ended. */
long proc_switches(pid_t tid);

struct proc_stat {
	pid_t parent;
	uint64_t started; /* on the clock of clock_now(); up to a tick early */
	bool has_memory;  /* it is neither a kernel thread nor ending */
	bool is_ending;
	bool only_forked; /* it has not called exec */
};

/* Reads /proc/PID/stat. False if there is no such process. */
bool proc_stat(pid_t pid, struct proc_stat *stat);

/* Whether two processes have one address space now: 1 or 0, or -1 if the kernel does not say. */
int proc_share_memory(pid_t a, pid_t b);

/* Fails if /proc is missing, or numbers processes otherwise than this process does. */
[[nodiscard]] struct error *proc_check(void);
