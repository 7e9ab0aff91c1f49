// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/target.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/user.h"
#include "target/cgroup.h"

static struct error *add_task(struct target *target, pid_t tid, bool whole_process)
{
	long pid = proc_status(tid, "Tgid", false);

	if (pid < 0)
		return error_new("there is no %s %d", whole_process ? "process" : "thread", tid);

	int pidfd = whole_process ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;

	*APPEND(target->watches, target->watch_count) =
		(struct watch){ (pid_t)pid, whole_process ? (pid_t)pid : tid, pidfd };
	pids_add(&target->processes, (pid_t)pid);
	if (!whole_process)
		pids_add(&target->threads, tid);
	return nullptr;
}

static struct error *add_user(struct target *target, const char *name)
{
	AUTO_PIDS struct pids all = {};
	struct user *user;

	TRY(error_prefix(user_create(name, &user), "-u"));
	proc_processes(&all);
	for (size_t i = 0; i < all.count; i++) {
		if (all.values[i] != getpid() &&
		    proc_status(all.values[i], "Uid", false) == user->uid)
			pids_add(&target->processes, all.values[i]);
	}
	user_destroy(user);
	return target->processes.count ? nullptr : error_new("the user %s has no processes", name);
}

static struct error *choose_kind(struct target *target, const struct target_settings *chosen,
				 bool has_command)
{
	int choices = !!chosen->processes.count + !!chosen->threads.count + !!chosen->user +
		      (chosen->all_cpus || chosen->cgroups);

	if (choices > 1)
		return error_new("-p, -t, -u and -G are different targets; give one of them");
	if (!choices && !chosen->cpus && !has_command)
		return error_new("nothing to record; give a command, -p PID or -a (see --help)");
	if (chosen->processes.count || chosen->user)
		target->kind = TARGET_PROCESSES;
	else if (chosen->threads.count)
		target->kind = TARGET_THREADS;
	else if (chosen->cgroups)
		target->kind = TARGET_CGROUPS;
	else
		target->kind = chosen->all_cpus || chosen->cpus ? TARGET_CPUS : TARGET_COMMAND;
	target->follows_children = target->kind >= TARGET_CGROUPS ||
				   (!chosen->no_inherit && target->kind != TARGET_THREADS);
	return nullptr;
}

static struct error *choose_cpus(struct target *target, const char *list)
{
	const char *online = "/sys/devices/system/cpu/online";

	/* In a bare root, these are the CPUs that the command will have. */
	if (access(online, R_OK))
		sched_getaffinity(0, sizeof(target->online), (cpu_set_t *)&target->online);
	else
		TRY(cpus_read(online, &target->online));
	if (!list) {
		target->sampled = target->online;
		return nullptr;
	}
	TRY(error_prefix(cpus_parse(list, &target->sampled), "-C"));
	FOR_EACH_CPU(cpu, &target->sampled) {
		if (!cpus_has(&target->online, cpu))
			return error_new("-C: CPU %d is not online; see lscpu", cpu);
	}
	return nullptr;
}

struct error *target_open(struct target *target, const struct target_settings *chosen,
			  size_t event_count, pid_t command)
{
	TRY(choose_kind(target, chosen, command));
	TRY(choose_cpus(target, chosen->cpus));
	if (target->kind == TARGET_COMMAND) {
		pids_add(&target->processes, command);
		pids_add(&target->threads, command);
		return nullptr;
	}
	TRY(proc_check());
	for (size_t i = 0; i < chosen->processes.count; i++)
		TRY(add_task(target, chosen->processes.values[i], true));
	for (size_t i = 0; i < chosen->threads.count; i++)
		TRY(add_task(target, chosen->threads.values[i], false));
	if (chosen->user)
		TRY(add_user(target, chosen->user));
	if (chosen->cgroups)
		TRY(error_prefix(cgroups_open(target, chosen->cgroups, event_count), "-G"));
	pids_sort(&target->processes);
	pids_sort(&target->threads);
	target->takes_descendants =
		chosen->processes.count && target->follows_children && !chosen->new_children_only;
	target_find_descendants(target);
	return target_check(target);
}

void target_close(struct target *target)
{
	for (size_t i = 0; i < target->watch_count; i++)
		close_fd(&target->watches[i].pidfd);
	for (size_t i = 0; i < target->cgroup_count; i++) {
		close_fd(&target->cgroup_fds[i]);
		free(target->cgroup_paths[i]);
	}
	pids_free(&target->processes);
	pids_free(&target->threads);
	free(target->watches);
	free(target->cgroup_fds);
	free(target->cgroup_paths);
}

static bool may_record(pid_t pid)
{
	AUTO_FREE char *link = format("/proc/%d/exe", pid);

	return readlink(link, (char[1]){}, 1) >= 0 || errno != EACCES;
}

bool target_find_descendants(struct target *target)
{
	AUTO_PIDS struct pids family = {};
	size_t known = target->processes.count;

	for (size_t i = 0; i < target->watch_count && target->takes_descendants; i++)
		pids_add(&family, target->watches[i].pid);
	target->closed_descendants = 0;
	proc_descendants(&family, getpid());
	for (size_t i = 0; i < family.count; i++) {
		if (may_record(family.values[i]))
			pids_add(&target->processes, family.values[i]);
		else
			target->closed_descendants++;
	}
	pids_sort(&target->processes);
	return target->processes.count > known;
}

bool target_was_chosen(const struct target *target, pid_t pid)
{
	for (size_t i = 0; i < target->watch_count; i++) {
		if (target->watches[i].pid == pid)
			return true;
	}
	return false;
}

bool target_is_everything(const struct target *target)
{
	for (size_t i = 0; i < target->cgroup_count; i++) {
		if (target->cgroup_fds[i] < 0)
			return true;
	}
	return target->kind == TARGET_CPUS;
}

void target_list_threads(const struct target *target, struct pids *threads)
{
	threads->count = 0;
	for (size_t i = 0; i < target->processes.count; i++) {
		if (target->kind == TARGET_COMMAND)
			pids_add(threads, target->processes.values[i]);
		else
			proc_threads(target->processes.values[i], threads);
	}
	pids_sort(threads);
}

void target_list_processes(const struct target *target, struct pids *processes)
{
	if (target_is_everything(target))
		proc_processes(processes);
	for (size_t i = 0; i < target->cgroup_count && target->cgroup_paths[i]; i++)
		cgroup_processes(target->cgroup_paths[i], processes);
	for (size_t i = 0; i < target->processes.count && target->kind != TARGET_COMMAND; i++)
		pids_add(processes, target->processes.values[i]);
	pids_sort(processes);
}

static bool has_ended(const struct watch *watch)
{
	if (watch->pidfd >= 0)
		return poll(&(struct pollfd){ watch->pidfd, POLLIN }, 1, 0) > 0;
	return tgkill(watch->pid, watch->tid, 0) && errno == ESRCH;
}

struct error *target_check(const struct target *target)
{
	for (size_t i = 0; i < target->watch_count; i++) {
		if (has_ended(&target->watches[i]))
			return error_new("the process or thread %d has ended",
					 target->watches[i].tid);
	}
	return nullptr;
}

bool target_has_ended(struct target *target)
{
	bool had_watches = target->watches;

	while (target->watch_count && has_ended(&target->watches[target->watch_count - 1]))
		close_fd(&target->watches[--target->watch_count].pidfd);
	return had_watches && !target->watch_count;
}
