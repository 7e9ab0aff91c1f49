// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/wait_hooks.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/proc.h"
#include "capture/bpf_programs.h"
#include "capture/skeletons.h"
#include "capture/target_maps.h"
#include "events/syntax.h"

/* With thousands of threads, polls cannot make sure of shorter waits. */
#define SHORTEST_POLLED_WAIT (100 * MILLISECOND)

/* One of the skeletons is loaded. The rest is what they have in common, and belongs to it. */
struct wait_hooks {
	struct poll_hooks *poll;
	struct switch_hooks *on_switch;
	struct wait_state *state;
	struct ring_state *ring_state;
	struct {
		int targets, cgroups, events, threads;
	} maps;
	struct {
		int on_fork, on_free, list_sleepers;
	} programs;

	uint64_t *bitmap;
	bool is_for_cgroup;
	int *link_fds;
	size_t link_count;
	int fork_fd, iterator_fd;
};

#define DEFINE_LOAD(name)                                                                          \
	static int load_##name(struct wait_hooks *waits, struct name##_hooks *skeleton,            \
			       const struct ring_settings *settings, int most_threads)             \
	{                                                                                          \
		skeleton->rodata->settings = *settings;                                            \
		skeleton->maps.events.max_entries = get_nprocs_conf();                             \
		skeleton->maps.threads.max_entries = most_threads;                                 \
                                                                                                   \
		int result = LOAD_SKELETON(name, skeleton);                                        \
		auto maps = &skeleton->maps;                                                       \
		auto programs = &skeleton->progs;                                                  \
                                                                                                   \
		waits->state = &skeleton->bss->waits;                                              \
		waits->ring_state = &skeleton->bss->state;                                         \
		waits->maps = (typeof(waits->maps)){ maps->targets.map_fd, maps->cgroups.map_fd,   \
						     maps->events.map_fd, maps->threads.map_fd };  \
		waits->programs = (typeof(waits->programs)){ programs->on_fork.prog_fd,            \
							     programs->on_free.prog_fd,            \
							     programs->list_sleepers.prog_fd };    \
		return result;                                                                     \
	}

DEFINE_LOAD(poll)
DEFINE_LOAD(switch)

/* Before Linux 7.3, BPF's task work panics a kernel with CFI, which no probe can ask. */
static bool has_safe_task_work(void)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, "7.3") >= 0;
}

static bool attach(struct wait_hooks *waits, const char *tracepoint, int program_fd)
{
	int fd = skel_raw_tracepoint_open(tracepoint, program_fd);

	if (fd >= 0)
		*APPEND(waits->link_fds, waits->link_count) = fd;
	return fd >= 0;
}

static void detach(struct wait_hooks *waits)
{
	while (waits->link_count)
		close(waits->link_fds[--waits->link_count]);
	free(TAKE_PTR(waits->link_fds));
}

/* A poll does not see threads enter a cgroup, and a whole machine has no other process to spare. */
static bool start_polls(struct wait_hooks *waits, const struct ring_settings *settings,
			uint64_t exact_from, int most_threads)
{
	if (settings->scope != SCOPE_MARKED || exact_from < SHORTEST_POLLED_WAIT ||
	    !has_safe_task_work())
		return false;

	struct poll_hooks *skeleton = waits->poll = must(poll_hooks__open());
	auto programs = &skeleton->progs;

	skeleton->maps.polled.max_entries = skeleton->maps.newcomers.max_entries = most_threads;
	if (!load_poll(waits, skeleton, settings, most_threads) &&
	    attach(waits, "bpf_trigger_tp", programs->take_stack.prog_fd) &&
	    attach(waits, "bpf_trigger_tp", programs->on_return.prog_fd) &&
	    attach(waits, "signal_deliver", programs->on_detour.prog_fd) &&
	    attach(waits, "sched_prepare_exec", programs->on_detour.prog_fd))
		return true;
	detach(waits);
	poll_hooks__destroy(TAKE_PTR(waits->poll));
	return false;
}

/* The compiler may have made a copy of the function, under a longer name. */
static bool attach_kprobe(struct wait_hooks *waits, int program_fd)
{
	static const char *const names[] = { "finish_task_switch.isra.0", "finish_task_switch" };
	AUTO_FREE char *type = read_text(PMU_DIRECTORY "/kprobe/type");

	for (size_t i = 0; type && i < ARRAY_SIZE(names); i++) {
		struct perf_event_attr attr = { .type = strtoul(type, nullptr, 10),
						.size = sizeof(attr),
						.kprobe_func = (uintptr_t)names[i] };
		AUTO_CLOSE int fd = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
						 PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_BPF, program_fd)) {
			*APPEND(waits->link_fds, waits->link_count) = TAKE_FD(fd);
			return true;
		}
	}
	return false;
}

static struct error *start_switch_hook(struct wait_hooks *waits,
				       const struct ring_settings *settings, int most_threads)
{
	struct switch_hooks *skeleton = waits->on_switch = must(switch_hooks__open());
	int result = load_switch(waits, skeleton, settings, most_threads);

	if (result)
		return error_errno(-result, "the kernel refused the programs");
	if (!attach(waits, "sched_exit_tp", skeleton->progs.on_switch.prog_fd) &&
	    !attach_kprobe(waits, skeleton->progs.on_switch_old.prog_fd))
		return error_new(
			"before Linux 6.16 that needs kprobes, and CAP_SYS_ADMIN for them");
	return nullptr;
}

static struct error *start(struct wait_hooks *waits, const struct hooks *hooks, uint64_t exact_from)
{
	struct hook_targets targets = hooks_targets(hooks);
	int most_threads = MIN(kernel_sysctl("threads-max", PID_LIMIT), PID_LIMIT);

	if (!start_polls(waits, targets.settings, exact_from, most_threads))
		TRY(start_switch_hook(waits, targets.settings, most_threads));
	log_debug("waits are timed by %s", waits->poll ? "polls" : "a hook on context switches");
	waits->ring_state->kernel = *targets.kernel;
	waits->state->exact_from = exact_from;
	waits->is_for_cgroup = targets.settings->scope == SCOPE_CGROUP;
	if (!attach(waits, "sched_process_free", waits->programs.on_free) ||
	    (waits->fork_fd = skel_raw_tracepoint_open(nullptr, waits->programs.on_fork)) < 0 ||
	    (waits->iterator_fd =
		     skel_link_create(waits->programs.list_sleepers, 0, BPF_TRACE_ITER)) < 0)
		return error_errno(errno, "the kernel would not attach the programs");
	TRY(map_targets(waits->maps.targets, waits->maps.cgroups, targets.cgroup_fds,
			targets.settings->cgroup_count, &waits->bitmap));
	for (size_t i = 0; i < TARGET_WORDS; i++) {
		if (targets.bitmap[i])
			__atomic_fetch_or(&waits->bitmap[i], targets.bitmap[i], __ATOMIC_SEQ_CST);
	}
	return nullptr;
}

struct error *wait_hooks_create(const struct hooks *hooks, uint64_t exact_from,
				struct wait_hooks **out)
{
	struct wait_hooks *waits = NEW(struct wait_hooks);

	waits->fork_fd = waits->iterator_fd = -1;

	struct error *error = start(waits, hooks, exact_from);

	if (error)
		wait_hooks_destroy(waits);
	else
		*out = waits;
	return error;
}

void wait_hooks_destroy(struct wait_hooks *waits)
{
	if (!waits)
		return;
	detach(waits);
	close_fd(&waits->fork_fd);
	close_fd(&waits->iterator_fd);
	unmap_targets(waits->bitmap);
	poll_hooks__destroy(waits->poll);
	switch_hooks__destroy(waits->on_switch);
	free(waits);
}

struct error *wait_hooks_connect(struct wait_hooks *waits, int cpu, int event_fd)
{
	if (skel_map_update_elem(waits->maps.events, &cpu, &event_fd, BPF_ANY))
		return error_errno(errno, "BPF cannot send waits to CPU %d", cpu);
	return nullptr;
}

int wait_hooks_list_sleepers(struct wait_hooks *waits, uint64_t least)
{
	union bpf_attr create = { .iter_create.link_fd = waits->iterator_fd };

	waits->state->least_slept = least;
	return skel_sys_bpf(BPF_ITER_CREATE, &create, sizeof(create.iter_create));
}

uint64_t wait_hooks_count_lost(const struct wait_hooks *waits)
{
	struct bpf_prog_info info = {};

	bpf_program_query(waits->programs.on_fork, &info);
	return waits->state->missed + info.recursion_misses;
}

bool wait_hooks_is_unmoved(const struct wait_hooks *waits, const struct sleeper_record *sleeper)
{
	uint64_t thread[POLLED_THREAD_SIZE / sizeof(uint64_t)] = {};
	union bpf_attr lookup = { .map_fd = waits->maps.threads,
				  .key = (uintptr_t)&sleeper->task,
				  .value = (uintptr_t)thread };

	if (!waits->poll)
		return proc_switches((pid_t)sleeper->tid) == (long)sleeper->moves;
	return !skel_sys_bpf(BPF_MAP_LOOKUP_ELEM, &lookup, offsetof(union bpf_attr, flags)) &&
	       thread[0] == sleeper->moves;
}

void wait_hooks_enable(struct wait_hooks *waits, const struct pids *running)
{
	if (waits->is_for_cgroup)
		mark_targets(waits->bitmap, running);
	waits->state->enabled_at = clock_now();

	AUTO_CLOSE int fd = wait_hooks_list_sleepers(waits, NEVER);

	/* It lists none, and stops for breath after a million tasks. */
	while (read(fd, &(char){}, 1) < 0 && errno == EAGAIN)
		;
}

void wait_hooks_disable(struct wait_hooks *waits)
{
	waits->state->enabled_at = 0;
}

void wait_hooks_ignore_new_tasks(struct wait_hooks *waits)
{
	close_fd(&waits->fork_fd);
}
