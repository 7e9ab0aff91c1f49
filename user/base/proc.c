// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/proc.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/kcmp.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"

void pids_free(struct pids *pids)
{
	free(pids->values);
	*pids = (struct pids){};
}

void pids_add(struct pids *pids, pid_t pid)
{
	*APPEND(pids->values, pids->count) = pid;
}

static int compare_pids(const void *a, const void *b)
{
	return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
}

struct error *pids_parse(struct pids *pids, const char *list)
{
	AUTO_FREE char *copy = must(strdup(list));
	size_t before = pids->count;
	int64_t pid;

	for (char *state, *word = strtok_r(copy, ", \t\r\n", &state); word;
	     word = strtok_r(nullptr, ", \t\r\n", &state)) {
		TRY(parse_number(word, 1, INT32_MAX, &pid));
		pids_add(pids, (pid_t)pid);
	}
	return pids->count > before ? nullptr
				    : error_new("the list is empty; is the process running?");
}

void pids_sort(struct pids *pids)
{
	size_t kept = 0;

	if (pids->count)
		qsort(pids->values, pids->count, sizeof(pid_t), compare_pids);
	for (size_t i = 0; i < pids->count; i++) {
		if (!kept || pids->values[i] != pids->values[kept - 1])
			pids->values[kept++] = pids->values[i];
	}
	pids->count = kept;
}

bool pids_has(const struct pids *sorted, pid_t pid)
{
	return sorted->count &&
	       bsearch(&pid, sorted->values, sorted->count, sizeof(pid), compare_pids);
}

static void add_numbered_entries(const char *path, struct pids *pids)
{
	AUTO_CLOSEDIR DIR *dir = opendir(path);

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (isdigit((unsigned char)entry->d_name[0]))
			pids_add(pids, (pid_t)strtol(entry->d_name, nullptr, 10));
	}
}

void proc_processes(struct pids *pids)
{
	add_numbered_entries("/proc", pids);
}

void proc_threads(pid_t pid, struct pids *pids)
{
	AUTO_FREE char *path = format("/proc/%d/task", pid);

	add_numbered_entries(path, pids);
}

struct birth {
	pid_t parent, child;
};

/* A kernel without CONFIG_PROC_CHILDREN tells only each process's parent, so that is used. */
void proc_descendants(struct pids *family, pid_t left_out)
{
	AUTO_PIDS struct pids all = {};
	AUTO_FREE struct birth *births = nullptr;
	size_t count = 0;
	struct proc_stat stat;

	if (family->count)
		proc_processes(&all);
	for (size_t i = 0; i < all.count; i++) {
		if (all.values[i] != left_out && proc_stat(all.values[i], &stat))
			*APPEND(births, count) = (struct birth){ stat.parent, all.values[i] };
	}
	if (count)
		qsort(births, count, sizeof(*births), compare_pids);
	for (size_t i = 0; i < family->count && count; i++) {
		pid_t parent = family->values[i];
		struct birth *at = bsearch(&parent, births, count, sizeof(*births), compare_pids);

		while (at && at > births && at[-1].parent == parent)
			at--;
		for (; at && at < births + count && at->parent == parent; at++) {
			if (at->child)
				pids_add(family, TAKE(at->child, 0));
		}
	}
	pids_sort(family);
}

long proc_status(pid_t pid, const char *label, bool last)
{
	AUTO_FREE char *path = format("/proc/%d/status", pid);
	AUTO_FREE char *start = format("\n%s:", label);
	AUTO_FREE char *text = read_text(path);
	char *line = text ? strstr(text, start) : nullptr;

	if (!line)
		return -1;
	*strchrnul(line + 1, '\n') = '\0';

	const char *field = last ? strrchr(line, '\t') : strchr(line, '\t');

	return field ? strtol(field, nullptr, 10) : -1;
}

bool proc_stat(pid_t pid, struct proc_stat *stat)
{
	const unsigned pf_exiting = 0x4, pf_forknoexec = 0x40;
	AUTO_FREE char *path = format("/proc/%d/stat", pid);
	AUTO_FREE char *text = read_text(path);
	const char *after_name = text ? strrchr(text, ')') : nullptr;
	uint64_t ticks, memory;
	unsigned flags;

	if (!after_name ||
	    sscanf(after_name,
		   ") %*c %d %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s "
		   "%" SCNu64 " %" SCNu64,
		   &stat->parent, &flags, &ticks, &memory) != 4)
		return false;

	uint64_t now = clock_now();
	uint64_t age = clock_read(CLOCK_BOOTTIME) - ticks * (SECOND / sysconf(_SC_CLK_TCK));

	stat->started = now - MIN(age, now);
	stat->has_memory = memory;
	stat->is_ending = flags & pf_exiting;
	stat->only_forked = flags & pf_forknoexec;
	return true;
}

int proc_share_memory(pid_t a, pid_t b)
{
	long order = syscall(SYS_kcmp, a, b, KCMP_VM, 0, 0);

	return order < 0 ? -1 : !order;
}

struct error *proc_check(void)
{
	char link[32] = "";

	if (readlink("/proc/self", link, sizeof(link) - 1) < 0 ||
	    strtol(link, nullptr, 10) != getpid())
		return error_new("/proc is not that of this pid namespace; mount it anew, as "
				 "'unshare --mount-proc' does");
	return nullptr;
}

long proc_switches(pid_t tid)
{
	AUTO_FREE char *path = format("/proc/%d/status", tid);
	AUTO_FREE char *text = read_text(path);
	const char *counts = text ? strstr(text, "\nvoluntary_ctxt_switches:") : nullptr;
	long chosen, forced;

	if (!counts || strstr(text, "\nState:\tR") || strstr(text, "\nState:\tZ") ||
	    sscanf(counts, "%*s %ld %*s %ld", &chosen, &forced) != 2)
		return -1;
	return chosen + forced;
}
