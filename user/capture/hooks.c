// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/hooks.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/thread.h"
#include "base/user.h"
#include "capture/bpf_programs.h"
#include "capture/bpf_ring.h"
#include "capture/probe.h"
#include "capture/skeletons.h"
#include "capture/target_maps.h"

#define HOOKS_PER_SET 5

/* How a set's skeleton is driven. */
struct skeleton_calls {
	int (*load)(struct hooks *hooks, const struct ring_settings *settings);
	int (*attach)(void *skeleton);
	void (*detach)(void *skeleton);
	void (*destroy)(void *skeleton);
};

/* What the sets have in common. The descriptors belong to the skeleton. */
struct hooks {
	void *skeleton;
	const struct skeleton_calls *calls;
	enum hook_set set;
	struct ring_state *state;
	int targets_fd, cgroups_fd, ring_fd, filter_fd;
	int hook_fds[HOOKS_PER_SET];
	struct bpf_ring ring;
	uint64_t *bitmaps;
	struct ring_settings settings;
	int cgroup_fds[MAX_CGROUPS];
	uint64_t lost, skips, checked;
	bool was_losing, is_costly;
};

#define DEFINE_SET(name, own_hook)                                                                 \
	static int load_##name(struct hooks *hooks, const struct ring_settings *settings)          \
	{                                                                                          \
		struct name##_hooks *skeleton = must(name##_hooks__open());                        \
                                                                                                   \
		skeleton->rodata->settings = *settings;                                            \
                                                                                                   \
		int result = LOAD_SKELETON(name, skeleton);                                        \
                                                                                                   \
		*hooks = (struct hooks){                                                           \
			.skeleton = skeleton,                                                      \
			.state = &skeleton->bss->state,                                            \
			skeleton->maps.targets.map_fd,                                             \
			skeleton->maps.cgroups.map_fd,                                             \
			skeleton->maps.ring.map_fd,                                                \
			skeleton->progs.filter_sample.prog_fd,                                     \
			{ skeleton->progs.own_hook.prog_fd, skeleton->progs.on_store.prog_fd,      \
			  skeleton->progs.on_new_task.prog_fd, skeleton->progs.on_rename.prog_fd,  \
			  skeleton->progs.on_exit.prog_fd },                                       \
		};                                                                                 \
		return result;                                                                     \
	}                                                                                          \
                                                                                                   \
	static int attach_##name(void *skeleton)                                                   \
	{                                                                                          \
		return name##_hooks__attach(skeleton);                                             \
	}                                                                                          \
                                                                                                   \
	static void detach_##name(void *any)                                                       \
	{                                                                                          \
		struct name##_hooks *skeleton = any;                                               \
                                                                                                   \
		name##_hooks__detach(skeleton);                                                    \
		memset(&skeleton->links, 0, sizeof(skeleton->links));                              \
	}                                                                                          \
                                                                                                   \
	static void destroy_##name(void *skeleton)                                                 \
	{                                                                                          \
		name##_hooks__destroy(skeleton);                                                   \
	}                                                                                          \
                                                                                                   \
	static const struct skeleton_calls name##_calls = { load_##name, attach_##name,            \
							    detach_##name, destroy_##name }

DEFINE_SET(tracepoint, on_release);
DEFINE_SET(nested, on_release);
DEFINE_SET(untyped, on_release);
DEFINE_SET(fentry, on_mmap);

static struct error *explain_refusal(enum hook_set set, int failure)
{
	bool admin = has_capability(CAP_SYS_ADMIN);

	if (!admin && !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return error_new("no right to load BPF; use sudo, or %s",
				 needed_capabilities(true));
	if (failure == ENOSYS)
		return error_new("this kernel has no BPF; it needs CONFIG_BPF_SYSCALL");
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		return error_new("this kernel has no BTF; it needs CONFIG_DEBUG_INFO_BTF");
	if (failure == EPERM)
		return error_new(
			"the kernel forbids %s programs here; a hardened kernel, lockdown, "
			"a user namespace or seccomp can do that (before Docker 23, use --cap-add "
			"SYS_ADMIN)",
			set == HOOKS_FENTRY ? "fentry" : "tracepoint");
	return error_remedy(error_errno(failure, "the kernel refused the programs"),
			    "it lacks a feature that they use, and -v shows its log");
}

static struct error *load(struct hooks *hooks, enum hook_set set,
			  const struct ring_settings *settings)
{
	auto calls = set == HOOKS_FENTRY ? &fentry_calls
		     : settings->nested	 ? &nested_calls
					 : &tracepoint_calls;
	int result = calls->load(hooks, settings);

	if (result && result != -EPERM && set == HOOKS_TRACEPOINT) {
		calls->destroy(hooks->skeleton);
		calls = &untyped_calls;
		result = calls->load(hooks, settings);
	}
	hooks->calls = calls;
	hooks->set = set;
	return result ? explain_refusal(set, -result) : nullptr;
}

static void *run_probe(void *probe)
{
	return probe_kernel(probe);
}

static struct error *start(struct hooks *hooks, enum hook_set set,
			   const struct ring_settings *settings, const int *cgroup_fds)
{
	struct ring_probe probe;
	pthread_t prober;
	void *probe_error;

	TRY(thread_start(&prober, run_probe, &probe));

	struct error *error = load(hooks, set, settings);

	pthread_join(prober, &probe_error);
	TRY(error_first(error, probe_error));
	hooks->state->kernel = probe.kernel;
	hooks->state->kernel.reads_files &= !!settings->read_ids;
	hooks->is_costly = probe.lock_hook_is_costly && set == HOOKS_TRACEPOINT;
	TRY(bpf_ring_map(&hooks->ring, hooks->ring_fd));
	hooks->settings = *settings;
	for (uint32_t i = 0; i < settings->cgroup_count; i++)
		hooks->cgroup_fds[i] = cgroup_fds[i];
	return map_targets(hooks->targets_fd, hooks->cgroups_fd, cgroup_fds, settings->cgroup_count,
			   &hooks->bitmaps);
}

struct hook_targets hooks_targets(const struct hooks *hooks)
{
	return (struct hook_targets){ &hooks->settings, &hooks->state->kernel, hooks->bitmaps,
				      hooks->cgroup_fds };
}

bool hooks_are_costly(const struct hooks *hooks)
{
	return hooks->is_costly;
}

struct error *hooks_attach(struct hooks *hooks)
{
	hooks_listen(hooks);
	hooks->checked = clock_now();
	return hooks->calls->attach(hooks->skeleton) ? explain_refusal(hooks->set, errno) : nullptr;
}

struct error *hooks_create(enum hook_set set, const struct ring_settings *settings,
			   const int *cgroup_fds, struct hooks **out)
{
	struct hooks *hooks = NEW(struct hooks);
	struct error *error = start(hooks, set, settings, cgroup_fds);

	if (error)
		hooks_destroy(hooks);
	else
		*out = hooks;
	return error;
}

void hooks_destroy(struct hooks *hooks)
{
	if (!hooks)
		return;
	bpf_ring_unmap(&hooks->ring);
	unmap_targets(hooks->bitmaps);
	if (hooks->calls)
		hooks->calls->destroy(hooks->skeleton);
	free(hooks);
}

void hooks_detach(struct hooks *hooks)
{
	hooks->calls->detach(hooks->skeleton);
}

void hooks_follow(struct hooks *hooks, const struct pids *processes)
{
	mark_targets(hooks->bitmaps, processes);
}

size_t hooks_programs(const struct hooks *hooks, const int **fds)
{
	*fds = hooks->hook_fds;
	return HOOKS_PER_SET;
}

bool hooks_read_ids(const struct hooks *hooks)
{
	return hooks->state->kernel.reads_files;
}

int hooks_filter_fd(const struct hooks *hooks)
{
	return hooks->filter_fd;
}

int hooks_fd(const struct hooks *hooks)
{
	return hooks->ring_fd;
}

void hooks_listen(struct hooks *hooks)
{
	__atomic_store_n(&hooks->state->asleep, 1, __ATOMIC_SEQ_CST);
}

bool hooks_is_listening(const struct hooks *hooks)
{
	return __atomic_load_n(&hooks->state->asleep, __ATOMIC_RELAXED);
}

uint64_t hooks_drain(struct hooks *hooks, uint64_t until, const struct task_sink *sink)
{
	return bpf_ring_drain(&hooks->ring, until, sink);
}

static void take_losers(struct hooks *hooks, struct pids *processes)
{
	uint64_t *words = hooks->bitmaps + TARGET_WORDS;

	for (int i = 0; i < TARGET_WORDS; i++) {
		uint64_t bits = words[i] ? __atomic_exchange_n(&words[i], 0, __ATOMIC_ACQUIRE) : 0;

		for (; bits; bits &= bits - 1)
			pids_add(processes, i * 64 + __builtin_ctzll(bits));
	}
}

/* A program that is preempted is skipped for every other task on its CPU until it goes on. */
static uint64_t count_skips(const struct hooks *hooks)
{
	uint64_t total = 0;

	for (size_t i = 0; i < HOOKS_PER_SET; i++) {
		struct bpf_prog_info info = {};

		if (!bpf_program_query(hooks->hook_fds[i], &info))
			return hooks->skips;
		total += info.recursion_misses;
	}
	return total;
}

struct loss hooks_take_loss(struct hooks *hooks)
{
	uint64_t before = TAKE(hooks->checked, clock_now()), skips = count_skips(hooks);
	uint64_t lost = __atomic_load_n(&hooks->state->lost, __ATOMIC_ACQUIRE);
	struct loss loss = { .count = lost - TAKE(hooks->lost, lost),
			     .skips = skips - TAKE(hooks->skips, skips),
			     .since = before };

	if (loss.count) {
		uint64_t first =
			__atomic_exchange_n(&hooks->state->lost_since, 0, __ATOMIC_RELAXED);

		loss.since = first && !hooks->was_losing ? first : before;
		take_losers(hooks, &loss.processes);
	}
	/* A loss that comes during this call may have its time taken now, and its count later. */
	hooks->was_losing = loss.count;
	if (loss.skips) {
		loss.since = MIN(loss.since, before);
		pids_free(&loss.processes);
	}
	return loss;
}
