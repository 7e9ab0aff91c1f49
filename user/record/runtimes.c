// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"

#define MAX_FOLDERS 64

static const struct runtime {
	const char *name, *program;
	const char *variable, *value;
	bool is_list; /* of options, of which the user's come last and so win */
	const char *when_running;
} runtimes[] = {
	{ "Node.js", "node", "NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack",
	  true, "start it with --perf-basic-prof --interpreted-frames-native-stack" },
	{ "the JVM", "java", "JAVA_TOOL_OPTIONS",
	  "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
	  "-XX:+PreserveFramePointer",
	  true, "run 'jcmd PID Compiler.perfmap' before the recording ends" },
	{ "Python", "python", "PYTHONPERFSUPPORT", "1", false, "start it with -X perf" },
	{ ".NET", "dotnet", "DOTNET_PerfMapEnabled", "3", false,
	  "start it with DOTNET_PerfMapEnabled=3" },
};

void runtimes_ask_for_names(struct litter *litter)
{
	for (const struct runtime *at = runtimes; at < runtimes + ARRAY_SIZE(runtimes); at++) {
		const char *own = getenv(at->variable) ?: "";
		AUTO_FREE char *value =
			at->is_list && *own ? format("%s %s", at->value, own) : nullptr;

		/* Then the maps are the user's. */
		litter->keeps_maps |= at->is_list ? strstr(own, "--perf-") || strstr(own, "PerfMap")
						  : *own && strcmp(own, "0");
		setenv(at->variable, value ?: at->value, at->is_list || !*own);
	}
	litter->is_caused = true;
	litter->since = clock_time_of_day(0) - SECOND;
	words_add(&litter->folders, "/tmp");
	words_add(&litter->folders, ".");
}

/* Node.js leaves a log in its working folder. */
void litter_note(struct litter *litter, const struct task_event *event)
{
	bool generates = event->kind == TASK_MAPPING && event->mapping.prot & PROT_EXEC &&
			 is_generated_code(&event->mapping);
	bool is_fork = event->kind == TASK_FORK && event->pid == event->tid;

	if (!litter->is_caused || !(generates || (is_fork && litter->pids.count)) ||
	    (generates && TAKE(litter->last_pid, event->pid) == event->pid))
		return;
	pids_add(&litter->pids, (pid_t)event->pid);

	AUTO_FREE char *link = format("/proc/%u/cwd", event->pid);
	char folder[PATH_MAX] = "";

	if (generates && litter->folders.count < MAX_FOLDERS &&
	    readlink(link, folder, sizeof(folder) - 1) > 0 &&
	    !text_is_among(folder, (const char *const *)litter->folders.values))
		words_add(&litter->folders, folder);
}

/* The process that a file is of, by its name; or 0. */
static pid_t writer_of(const char *name, bool keeps_maps)
{
	int pid = 0, end = 0;

	if (sscanf(name, "isolate-%*x-%d-v8.log%n", &pid, &end) < 1 && !keeps_maps &&
	    sscanf(name, "perf-%d.map%n", &pid, &end) < 1)
		sscanf(name, "perfinfo-%d.map%n", &pid, &end);
	return end && !name[end] ? pid : 0;
}

void litter_remove(struct litter *litter, bool keeps_maps)
{
	pids_sort(&litter->pids);
	for (size_t i = 0; i < litter->folders.count && litter->pids.count; i++) {
		AUTO_CLOSEDIR DIR *folder = opendir(litter->folders.values[i]);
		struct stat status;

		for (const struct dirent *entry; folder && (entry = readdir(folder));) {
			pid_t pid = writer_of(entry->d_name, keeps_maps || litter->keeps_maps);

			if (pid && pids_has(&litter->pids, pid) && kill(pid, 0) && errno == ESRCH &&
			    !fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
			    S_ISREG(status.st_mode) && timespec_ns(status.st_mtim) >= litter->since)
				unlinkat(dirfd(folder), entry->d_name, 0);
		}
	}
	words_free(&litter->folders);
	pids_free(&litter->pids);
	*litter = (struct litter){};
}

char *runtime_remedy(const char *program, bool is_running)
{
	for (const struct runtime *at = runtimes; at < runtimes + ARRAY_SIZE(runtimes); at++) {
		if (text_starts_with(program, at->program))
			return format("%s; %s", at->name,
				      is_running ? at->when_running : "record with --jit");
	}
	return format("%s; %shave it write /tmp/perf-PID.map or a jitdump", program,
		      is_running ? "" : "try --jit, or ");
}
