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

void pids_free(struct pids *pids)
{
	free(pids->values);
	*pids = (struct pids){ 0 };
}

void pids_add(struct pids *pids, pid_t pid)
{
	*APPEND(pids->values, pids->count) = pid;
}

static int compare_pids(const void *a, const void *b)
{
	return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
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
			pids_add(pids, (pid_t)strtol(entry->d_name, NULL, 10));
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
	AUTO_PIDS struct pids all = { 0 };
	AUTO_FREE struct birth *births = NULL;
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
	char *line = text ? strstr(text, start) : NULL;

	if (!line)
		return -1;
	*strchrnul(line + 1, '\n') = '\0';

	const char *field = last ? strrchr(line, '\t') : strchr(line, '\t');

	return field ? strtol(field, NULL, 10) : -1;
}

bool proc_stat(pid_t pid, struct proc_stat *stat)
{
	const unsigned pf_forknoexec = 0x40;
	AUTO_FREE char *path = format("/proc/%d/stat", pid);
	AUTO_FREE char *text = read_text(path);
	const char *after_name = text ? strrchr(text, ')') : NULL;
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
	stat->only_forked = flags & pf_forknoexec;
	return true;
}

int proc_share_memory(pid_t a, pid_t b)
{
	long order = syscall(SYS_kcmp, a, b, KCMP_VM, 0, 0);

	return order < 0 ? -1 : !order;
}

/* The kernel writes a newline in a path as \012, and escapes nothing else. */
static void restore_newlines(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		bool escaped = !strncmp(from, "\\012", 4);

		*to = (char)(escaped ? '\n' : *from);
		from += escaped ? 4 : 1;
	}
	*to = '\0';
}

bool proc_parse_mapping(char *line, struct mapping *mapping)
{
	uint32_t major, minor;
	char access[4];
	int path_at = 0;

	*mapping = (struct mapping){ 0 };
	*strchrnul(line, '\n') = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %llu %n", &mapping->start,
		   &mapping->end, access, &mapping->offset, &major, &minor, &mapping->file.inode,
		   &path_at) != 7 ||
	    mapping->start >= mapping->end)
		return false;

	char *path = line + path_at;

	restore_newlines(path);
	mapping->prot = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
			(access[2] == 'x' ? PROT_EXEC : 0);
	mapping->flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	mapping->file.device = kernel_device(major, minor);
	mapping->has_file = mapping->file.device;
	mapping->path = path;
	if (!*path || !strncmp(path, "[anon:", 6))
		mapping->path = ANONYMOUS_NAME;
	else if (strlen(path) >= PATH_MAX)
		mapping->path = TOO_LONG_NAME;
	/* A JIT's symbols are by address, so readers need the offset that the kernel reports. */
	if (!mapping->has_file && !strcmp(mapping->path, ANONYMOUS_NAME))
		mapping->offset = mapping->start;
	return true;
}

int proc_mappings(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
		  void *context)
{
	AUTO_FREE char *path = format("/proc/%d/maps", pid);
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	struct mapping mapping;
	size_t capacity = 0;
	int result = -ESRCH;

	if (!file)
		return -errno;
	while (getline(&line, &capacity, file) > 0) {
		result = 0;
		if (proc_parse_mapping(line, &mapping) && !visit(context, &mapping))
			break;
	}
	return result;
}
