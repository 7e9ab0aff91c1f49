// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/wait_hooks.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "base/clock.h"
#include "base/io.h"
#include "capture/skeletons.h"
#include "capture/target_maps.h"
#include "events/syntax.h"

struct wait_hooks {
	struct waits_hooks *skeleton;
	uint64_t *bitmap;
	int switch_fd, free_fd, fork_fd, iterator_fd;
};

/* The compiler may have made a copy of the function, under a longer name. */
static int attach_kprobe(int program_fd)
{
	static const char *const names[] = { "finish_task_switch.isra.0", "finish_task_switch" };
	AUTO_FREE char *type = read_text(PMU_DIRECTORY "/kprobe/type");

	for (size_t i = 0; type && i < ARRAY_SIZE(names); i++) {
		struct perf_event_attr attr = { .type = strtoul(type, nullptr, 10),
						.size = sizeof(attr),
						.kprobe_func = (uintptr_t)names[i] };
		AUTO_CLOSE int fd = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
						 PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_BPF, program_fd))
			return TAKE_FD(fd);
	}
	return -1;
}

static struct error *attach(struct wait_hooks *waits)
{
	auto programs = &waits->skeleton->progs;

	if ((waits->fork_fd = skel_raw_tracepoint_open(nullptr, programs->on_fork.prog_fd)) < 0 ||
	    (waits->free_fd = skel_raw_tracepoint_open("sched_process_free",
						       programs->on_free.prog_fd)) < 0 ||
	    (waits->iterator_fd =
		     skel_link_create(programs->list_sleepers.prog_fd, 0, BPF_TRACE_ITER)) < 0)
		return error_errno(errno, "the kernel would not attach the programs");
	waits->switch_fd = skel_raw_tracepoint_open("sched_exit_tp", programs->on_switch.prog_fd);
	if (waits->switch_fd < 0)
		waits->switch_fd = attach_kprobe(programs->on_switch_old.prog_fd);
	if (waits->switch_fd < 0)
		return error_new(
			"before Linux 6.16 that needs kprobes, and CAP_SYS_ADMIN for them");
	return nullptr;
}

static struct error *start(struct wait_hooks *waits, const struct hooks *hooks, uint64_t exact_from)
{
	struct waits_hooks *skeleton = waits->skeleton = must(waits_hooks__open());
	struct hook_targets targets = hooks_targets(hooks);

	skeleton->rodata->settings = *targets.settings;
	skeleton->maps.events.max_entries = get_nprocs_conf();
	skeleton->maps.threads.max_entries =
		MIN(kernel_sysctl("threads-max", PID_LIMIT), PID_LIMIT);

	int result = waits_hooks__load(skeleton);

	if (result)
		return error_errno(-result, "the kernel refused the programs");
	skeleton->bss->state.kernel = *targets.kernel;
	skeleton->bss->waits.exact_from = exact_from;
	TRY(map_targets(skeleton->maps.targets.map_fd, skeleton->maps.cgroups.map_fd,
			targets.cgroup_fds, targets.settings->cgroup_count, &waits->bitmap));
	TRY(attach(waits));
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

	*waits = (struct wait_hooks){
		.switch_fd = -1, .free_fd = -1, .fork_fd = -1, .iterator_fd = -1
	};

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
	close_fd(&waits->switch_fd);
	close_fd(&waits->free_fd);
	close_fd(&waits->fork_fd);
	close_fd(&waits->iterator_fd);
	unmap_targets(waits->bitmap);
	waits_hooks__destroy(waits->skeleton);
	free(waits);
}

struct error *wait_hooks_connect(struct wait_hooks *waits, int cpu, int event_fd)
{
	if (skel_map_update_elem(waits->skeleton->maps.events.map_fd, &cpu, &event_fd, BPF_ANY))
		return error_errno(errno, "BPF cannot send waits to CPU %d", cpu);
	return nullptr;
}

int wait_hooks_list_sleepers(struct wait_hooks *waits, uint64_t least)
{
	union bpf_attr create = { .iter_create.link_fd = waits->iterator_fd };

	waits->skeleton->bss->waits.least_slept = least;
	return skel_sys_bpf(BPF_ITER_CREATE, &create, sizeof(create.iter_create));
}

void wait_hooks_enable(struct wait_hooks *waits, const struct pids *running)
{
	if (waits->skeleton->rodata->settings.scope == SCOPE_CGROUP)
		mark_targets(waits->bitmap, running);
	waits->skeleton->bss->waits.enabled_at = clock_now();

	AUTO_CLOSE int fd = wait_hooks_list_sleepers(waits, NEVER);

	/* It lists none, and stops for breath after a million tasks. */
	while (read(fd, &(char){}, 1) < 0 && errno == EAGAIN)
		;
}

void wait_hooks_disable(struct wait_hooks *waits)
{
	waits->skeleton->bss->waits.enabled_at = 0;
}
