// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <mntent.h>
#include <string.h>

#include "base/io.h"
#include "base/text.h"

static char *find_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *found = nullptr;

	for (const struct mntent *entry; mounts && !found && (entry = getmntent(mounts));) {
		if (!strcmp(entry->mnt_type, "cgroup2"))
			found = must(strdup(entry->mnt_dir));
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

static struct error *open_one(struct target *target, const char *hierarchy, const char *name)
{
	size_t index = target->cgroup_count++;

	target->cgroup_fds[index] = -1;
	if (!*name)
		return nullptr;

	char *path = target->cgroup_paths[index] =
		text_starts_with(name, hierarchy)
			? must(strdup(name))
			: format("%s/%s", hierarchy, name + (*name == '/'));

	target->cgroup_fds[index] = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return target->cgroup_fds[index] < 0 ? error_errno(errno, "cannot open %s", path) : nullptr;
}

struct error *cgroups_open(struct target *target, const char *names, size_t event_count)
{
	AUTO_FREE char *hierarchy = find_hierarchy();
	AUTO_FREE char *copy = must(strdup(names));
	bool is_list = strchr(names, ',');
	char *rest = copy;

	if (!hierarchy)
		return error_new("cgroup v2 is not mounted; mount -t cgroup2 none /sys/fs/cgroup");
	target->cgroup_fds = NEW_ARRAY(int, event_count);
	target->cgroup_paths = NEW_ARRAY(char *, event_count);
	for (size_t i = 0; i < event_count; i++) {
		char *name = is_list ? strsep(&rest, ",") : copy;

		TRY(open_one(target, hierarchy, name ? text_trim(name) : ""));
	}
	if (is_list && rest)
		return error_new("there are more cgroups than events; give one -e for each");
	return nullptr;
}

void cgroup_processes(const char *path, struct pids *processes)
{
	FTS *walk =
		fts_open((char *[]){ (char *)path, nullptr }, FTS_PHYSICAL | FTS_NOCHDIR, nullptr);

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		AUTO_FREE char *list = strcmp(entry->fts_name, "cgroup.procs")
					       ? nullptr
					       : read_text(entry->fts_path);

		for (char *rest = list; rest && *rest;)
			pids_add(processes, (pid_t)strtol(strsep(&rest, "\n"), nullptr, 10));
	}
	if (walk)
		fts_close(walk);
}
