/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is recorded: the command, chosen processes or threads, cgroups, or whole CPUs. */
#pragma once

#include "base/cpus.h"
#include "base/proc.h"

struct target_settings {
	struct pids processes, threads;
	const char *user; /* -u */
	const char *cpus; /* -C */
	char *cgroups;	  /* -G: one for each event, with commas between them */
	bool all_cpus;
	bool no_inherit, new_children_only;
};

enum target_kind {
	TARGET_COMMAND,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CGROUPS,
	TARGET_CPUS
};

/* A process or thread whose end is waited for. */
struct watch {
	pid_t pid, tid;
	int pidfd; /* -1 for a thread */
};

struct target {
	enum target_kind kind;
	bool follows_children, takes_descendants;
	size_t closed_descendants; /* which this user may not record */
	struct cpus online, sampled;
	struct pids processes; /* whose mappings are tracked, unless that is all of them */
	struct pids threads;   /* for TARGET_THREADS */
	int *cgroup_fds;       /* one for each event; -1 for an event that is not limited */
	char **cgroup_paths;
	size_t cgroup_count;
	struct watch *watches; /* grown by APPEND */
	size_t watch_count;
};

/* `command` is the pid of the held command, or 0. */
[[nodiscard]] struct error *target_open(struct target *target, const struct target_settings *chosen,
					size_t event_count, pid_t command);
void target_close(struct target *target);

/* Adds the running descendants of the processes of -p. Returns whether any were new. */
bool target_find_descendants(struct target *target);

/* Whether -p or -t named this process. */
bool target_was_chosen(const struct target *target, pid_t pid);

/* Whether mappings must be tracked on the whole machine. */
bool target_is_everything(const struct target *target);

/* The threads that its processes have now, sorted. */
void target_list_threads(const struct target *target, struct pids *threads);

/* The processes that are running now, and so need a snapshot. */
void target_list_processes(const struct target *target, struct pids *processes);

/* Fails if a chosen process has ended, because its pid may be another's by now. */
[[nodiscard]] struct error *target_check(const struct target *target);

/* Whether all the chosen processes and threads have ended. */
bool target_has_ended(struct target *target);
