// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/source.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "capture/attach.h"
#include "capture/bpf_programs.h"
#include "capture/hooks.h"
#include "capture/sideband.h"

#define MAX_SEARCHES 4
#define SHORTEST_REST MILLISECOND
#define LONGEST_NAP (32 * MILLISECOND)
#define LONGEST_POLL (12 * MILLISECOND)
#define POLL_SHARE 64 /* a poll waits this part of the time since the last new file */
#define LONGEST_REST (250 * MILLISECOND)

struct source {
	enum source_kind kind;
	struct hooks *hooks;
	struct error *bpf_refusal;
	pthread_t detacher;
	bool detaching;

	struct event_list events;
	struct sampler *sampler;
	struct sideband sideband;
	uint64_t lost_reported, rings_read;

	bool woken, napping, polls;
	uint64_t nap, rest, last_work;
};

const char *source_kind_name(enum source_kind kind)
{
	static const char *const names[] = { "auto", "tracepoint", "fentry", "sideband", "bpf" };

	return names[kind];
}

static bool in_first_pid_namespace(void)
{
	const ino_t first = 0xeffffffc;
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino == first;
}

static struct error *load_hooks(enum source_kind kind, const struct source_settings *settings,
				const struct target *target, struct hooks **hooks)
{
	bool everything = target_is_everything(target);
	struct ring_settings ring = {
		.scope = everything		? SCOPE_ALL
			 : target->cgroup_count ? SCOPE_CGROUP
						: SCOPE_MARKED,
		.page_shift = __builtin_ctz(getpagesize()),
		.cgroup_count = everything ? 0 : target->cgroup_count,
		.nested = !in_first_pid_namespace(),
		.follow_children = target->follows_children,
		.read_ids = settings->read_ids,
		.data_mappings = settings->data_mappings,
		.announce_files = settings->announce_files,
	};

	if (ring.cgroup_count > MAX_CGROUPS)
		return error_new("BPF follows at most %d cgroups", MAX_CGROUPS);
	return hooks_create(kind == SOURCE_FENTRY ? HOOKS_FENTRY : HOOKS_TRACEPOINT, &ring,
			    target->cgroup_fds, hooks);
}

static void note_refusal(struct source *source, enum source_kind kind, struct error *error)
{
	if (error)
		log_debug("%s: %s", source_kind_name(kind), error->message);
	source->bpf_refusal = error_first(source->bpf_refusal, error);
}

/* Takes over the hooks, which may be NULL, and makes them the source unless it has one. */
static void try_hooks(struct source *source, enum source_kind kind, struct hooks *hooks)
{
	struct error *error = hooks && !source->hooks ? hooks_attach(hooks) : nullptr;

	if (hooks && !source->hooks && !error) {
		source->hooks = hooks;
		source->kind = kind;
	} else {
		hooks_destroy(hooks);
	}
	note_refusal(source, kind, error);
}

/* Tracepoints attach and detach without waiting for the whole machine, so they come first. */
static void start_hooks(struct source *source, const struct source_settings *settings,
			const struct target *target)
{
	bool any = settings->kind == SOURCE_AUTO || settings->kind == SOURCE_BPF;
	struct hooks *tracepoints = nullptr, *trampolines = nullptr;

	if (any || settings->kind == SOURCE_TRACEPOINT)
		note_refusal(source, SOURCE_TRACEPOINT,
			     load_hooks(SOURCE_TRACEPOINT, settings, target, &tracepoints));
	if (tracepoints && !hooks_are_costly(tracepoints))
		try_hooks(source, SOURCE_TRACEPOINT, TAKE_PTR(tracepoints));
	if (!source->hooks && (any || settings->kind == SOURCE_FENTRY))
		note_refusal(source, SOURCE_FENTRY,
			     load_hooks(SOURCE_FENTRY, settings, target, &trampolines));
	try_hooks(source, SOURCE_FENTRY, trampolines);
	try_hooks(source, SOURCE_TRACEPOINT, tracepoints);
}

static struct error *start_sideband(struct source *source, const struct source_settings *settings,
				    struct target *target)
{
	bool in_cgroups = target->cgroup_count && !target_is_everything(target);
	AUTO_FREE int *cgroup_fds = NEW_ARRAY(int, target->cgroup_count);
	struct sampler_settings sampler = { &target->online,
					    .cgroup_fds = in_cgroups ? cgroup_fds : nullptr,
					    .filter_fd = -1,
					    .enable_on_exec = true,
					    .wake_size = settings->ring_size / 4,
					    .ring_size = settings->ring_size };

	for (size_t i = 0; i < (in_cgroups ? target->cgroup_count : 1); i++) {
		if (i && !strcmp(target->cgroup_paths[i], target->cgroup_paths[i - 1]))
			continue;
		cgroup_fds[source->events.count] = in_cgroups ? target->cgroup_fds[i] : -1;
		sideband_add_event(&source->events, settings->data_mappings,
				   target->follows_children);
	}
	source->kind = SOURCE_SIDEBAND;
	TRY(attach(target, &source->events, true, &sampler, &source->sampler));
	codec_init(&source->sideband.codec, &source->events);
	if (!sampler.enable_on_exec)
		sampler_enable(source->sampler, ALL_EVENTS, true);
	return nullptr;
}

static struct error *start(struct source *source, const struct source_settings *settings,
			   struct target *target)
{
	start_hooks(source, settings, target);
	if (source->hooks) {
		/* Once a process is followed, BPF sees its children start. */
		hooks_follow(source->hooks, &target->processes);
		for (int i = 0; i < MAX_SEARCHES && target_find_descendants(target); i++)
			hooks_follow(source->hooks, &target->processes);
		return nullptr;
	}
	if (settings->kind != SOURCE_AUTO && settings->kind != SOURCE_SIDEBAND)
		return error_prefix(TAKE_PTR(source->bpf_refusal), "cannot use BPF");
	return start_sideband(source, settings, target);
}

struct error *source_create(const struct source_settings *settings, struct target *target,
			    struct source **out)
{
	struct source *source = NEW(struct source);
	struct error *error = start(source, settings, target);

	source->rest = LONGEST_REST;
	source->last_work = clock_now();
	source->polls = !source->hooks && settings->read_ids;
	if (error)
		source_destroy(source);
	else
		*out = source;
	return error;
}

void source_destroy(struct source *source)
{
	if (!source)
		return;
	if (source->detaching)
		pthread_join(source->detacher, nullptr);
	hooks_destroy(source->hooks);
	sampler_destroy(source->sampler);
	sideband_free(&source->sideband);
	event_list_free(&source->events);
	error_destroy(source->bpf_refusal);
	free(source);
}

enum source_kind source_kind(const struct source *source)
{
	return source->kind;
}

const struct hooks *source_hooks(const struct source *source)
{
	return source->hooks;
}

const char *source_why_no_bpf(const struct source *source)
{
	return source->bpf_refusal && !source->hooks ? source->bpf_refusal->message : nullptr;
}

bool source_reads_ids(const struct source *source)
{
	return source->hooks && hooks_read_ids(source->hooks);
}

void source_describe(const struct source *source, const struct task_sink *sink)
{
	const int *fds = nullptr;
	size_t count = source->hooks ? hooks_programs(source->hooks, &fds) : 0;

	bpf_programs_describe(fds, count, sink);
}

int source_filter_fd(const struct source *source)
{
	return source->hooks ? hooks_filter_fd(source->hooks) : -1;
}

struct error *source_watch(struct source *source, int epoll_fd)
{
	size_t count = 0;
	const struct ring *rings =
		source->sampler ? sampler_rings(source->sampler, &count) : nullptr;

	for (size_t i = 0; i < count; i++)
		TRY(watch_edges(epoll_fd, rings[i].fd));
	return source->hooks ? watch_edges(epoll_fd, hooks_fd(source->hooks)) : nullptr;
}

static struct loss read_sideband(struct source *source)
{
	struct sideband *sideband = &source->sideband;
	uint64_t before = TAKE(source->rings_read, clock_now());
	size_t count;
	struct ring *rings = sampler_rings(source->sampler, &count);

	for (size_t i = 0; i < count; i++) {
		ring_mark(&rings[i]);

		bool may_have_overflowed = ring_is_nearly_full(&rings[i]);

		sideband->ring_time = before ?: 1;
		for (const struct perf_event_header *record; (record = ring_peek(&rings[i]));
		     rings[i].position += record->size)
			sideband_take(sideband, record);
		ring_release(&rings[i], rings[i].position);
		if (may_have_overflowed)
			sideband_note_gap(sideband);
	}

	uint64_t counted = sideband->lost_since ? sampler_count_lost(source->sampler) : 0;
	uint64_t lost = MAX(MAX(sideband->lost, source->lost_reported), counted);

	return (struct loss){ .count = lost - TAKE(source->lost_reported, lost),
			      .since = TAKE(sideband->lost_since, 0) };
}

struct loss source_take_loss(struct source *source)
{
	return source->hooks ? hooks_take_loss(source->hooks) : read_sideband(source);
}

uint64_t source_drain(struct source *source, uint64_t until, const struct task_sink *sink)
{
	if (!source->hooks) {
		sideband_drain(&source->sideband, until, sink);
		return until;
	}
	/* Listening starts before the drain, so that no urgent record falls between the two. */
	if (source->napping)
		hooks_listen(source->hooks);
	until = hooks_drain(source->hooks, until, sink);
	source->woken = !hooks_is_listening(source->hooks);
	return until;
}

static void *detach(void *hooks)
{
	hooks_detach(hooks);
	return nullptr;
}

/* Detaching patches the kernel's code, which takes as long as all the rest of stopping. */
void source_stop(struct source *source)
{
	source->detaching =
		source->hooks && !pthread_create(&source->detacher, nullptr, detach, source->hooks);
}

/*
 * After new files, the first samples are looked for soon and then less and less often, so that a
 * short process's binaries are stored while they exist. After a wake-up, the source is not listened
 * to for a nap, which grows while waking brings nothing; so a JIT cannot keep the recorder awake.
 */
uint64_t source_rest(struct source *source, bool found_work)
{
	source->rest = found_work ? 2 * SHORTEST_REST : MIN(2 * source->rest, LONGEST_REST);
	source->napping = source->woken;
	if (found_work) {
		source->nap = 0;
		source->last_work = clock_now();
	}
	/* To be woken for each side-band record would cost the target an interrupt each time. */
	if (source->polls)
		return MIN(MAX((clock_now() - source->last_work) / POLL_SHARE, SHORTEST_REST),
			   LONGEST_POLL);
	if (!source->woken)
		return source->rest;
	source->nap = MIN(2 * source->nap ?: SHORTEST_REST, LONGEST_NAP);
	return MIN(source->nap, source->rest);
}
