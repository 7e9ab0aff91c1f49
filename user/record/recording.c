// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "capture/attach.h"
#include "capture/snapshot.h"
#include "record/first_state.h"
#include "record/summary_file.h"
#include "store/layout.h"
#include "target/descriptors.h"

static char *absolute(const char *path)
{
	AUTO_FREE char *here = *path == '/' ? nullptr : getcwd(nullptr, 0);

	return here ? format("%s/%s", here, path) : must(strdup(path));
}

static char *choose_cache(const struct record_settings *settings)
{
	ACT_AS(settings->run_as);

	return store_directory(settings->store,
			       settings->run_as ? settings->run_as->home : getenv("HOME"));
}

static struct error *start_resolver(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	const struct user *owner = settings->run_as;
	AUTO_FREE char *cache = choose_cache(settings);

	if (settings->no_ids && !recording->rule_client)
		return nullptr;
	recording->cache = settings->no_ids ? nullptr : absolute(cache);
	if (!settings->no_store)
		recording->stores[STORE_CACHE] = absolute(cache);
	if (settings->bundle) {
		recording->stores[STORE_BUNDLE] = absolute(settings->bundle);
		TRY(error_prefix(store_prepare(settings->bundle, owner), "--bundle"));
	}

	const struct agent_settings agent = {
		.directories = { recording->cache, recording->stores[STORE_BUNDLE] },
		.cache_is_read_only = settings->no_store,
		.owner = owner,
		.store_limit = settings->store_limit,
		.unwinds = recording->rule_client,
	};

	return resolver_create(&agent, target_is_everything(&recording->target),
			       &recording->resolver);
}

/* Every process that bidrec starts is forked here, before it has threads or much else. */
static struct error *start_processes(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	struct signal_state signals;

	fill_standard_streams();
	if (settings->jit)
		runtimes_ask_for_names(&recording->litter);
	TRY(signals_take_over(&signals, &recording->signal_fd));
	if (settings->command)
		TRY(child_start(
			&recording->child,
			&(struct child_settings){ settings->command, &signals, settings->run_as,
						  destination_is_stdout(settings->output) }));
	raise_descriptor_limit();
	reserve_descriptors();
	TRY(target_open(&recording->target, &settings->target,
			settings->events.count - settings->sampling.off_cpu, recording->child.pid));
	if (settings->threads)
		TRY(thread_plan(settings->threads, &recording->target.sampled, &recording->plan));
	if (settings->control)
		TRY(control_open(&recording->control, settings->control));
	if (event_list_has_dumps(&settings->events, DUMPS_UNWOUND))
		TRY(rule_client_create(&recording->rule_client));
	return start_resolver(recording);
}

static struct error *start_sampler(struct recording *recording, int filter_fd)
{
	struct record_settings *settings = recording->settings;
	struct sampler_settings sampler = {
		&recording->target.sampled,
		.cgroup_fds = recording->target.cgroup_fds,
		.filter_fd = filter_fd,
		.enable_on_exec = !settings->starts_disabled,
		.wake_size = ring_sizes_wake(&recording->rings),
		.ring_size = recording->rings.samples,
	};

	if (settings->no_samples)
		return nullptr;
	TRY(attach(&recording->target, &settings->events, false, &sampler, &recording->sampler));
	if (settings->sampling.off_cpu)
		TRY(waits_connect(&recording->waits, recording->sampler, &settings->events));
	recording->filtered = sampler.filter_fd >= 0;
	recording->reconciler.events_follow_tasks =
		!recording->filtered && recording->target.kind < TARGET_CGROUPS;
	return nullptr;
}

static bool needs_data_mappings(const struct record_settings *settings)
{
	return event_list_has_dumps(&settings->events, DUMPS_WRITTEN) ||
	       settings->sampling.fields & PERF_SAMPLE_ADDR;
}

static struct error *start_source(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	struct source_settings source = { settings->source, recording->resolver,
					  needs_data_mappings(settings),
					  recording->stores[STORE_CACHE] || settings->bundle ||
						  recording->rule_client,
					  recording->rings.sideband };

	if (recording->source)
		return nullptr;
	TRY(source_create(&source, &recording->target, &recording->source));

	const char *why_no_bpf = source_why_no_bpf(recording->source);

	recording->source_kind = source_kind(recording->source);
	recording->why_no_bpf = why_no_bpf ? must(strdup(why_no_bpf)) : nullptr;
	return nullptr;
}

static void prepare_waits(struct recording *recording)
{
	struct record_settings *settings = recording->settings;

	if (settings->sampling.off_cpu && !TAKE(recording->waits.target, &recording->target))
		waits_prepare(&recording->waits, source_hooks(recording->source),
			      settings->exact_waits, &settings->events);
}

static void *start_beside_source(void *context)
{
	struct recording *recording = context;
	struct error *error = start_sampler(recording, -1);

	features_describe_cpus(&recording->features);
	return error;
}

/*
 * Loading BPF takes the CPU, and the machine's first per-task event waits for an RCU grace period,
 * so the two go side by side; unless the events may need BPF's filter. Loading takes longest, so it
 * keeps this thread's CPU.
 */
static struct error *open_events(struct recording *recording)
{
	pthread_t opener;
	void *sampler_error;

	ring_sizes_fit_dumps(&recording->rings, &recording->settings->events);
	if (recording->target.kind == TARGET_PROCESSES || recording->settings->sampling.off_cpu) {
		TRY(start_source(recording));
		prepare_waits(recording);
		return start_sampler(recording, source_filter_fd(recording->source));
	}
	TRY(thread_start(&opener, start_beside_source, recording));

	struct error *error = start_source(recording);

	pthread_join(opener, &sampler_error);
	return error_first(sampler_error, error);
}

/* Closes what has rings, if they can be smaller. */
static bool shrink_rings(struct recording *recording)
{
	bool has_sideband = !recording->source || recording->source_kind == SOURCE_SIDEBAND;

	if (!ring_sizes_shrink(&recording->rings, has_sideband))
		return false;
	sampler_destroy(TAKE_PTR(recording->sampler));
	if (has_sideband) {
		source_destroy(TAKE_PTR(recording->source));
		free(TAKE_PTR(recording->why_no_bpf));
	}
	return true;
}

/* Both kinds of ring count against one limit on locked memory, with those of other recorders. */
static struct error *start_events(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	struct error *error;

	recording->rings = ring_sizes_choose(&settings->events, settings->ring_size,
					     cpus_count(&recording->target.sampled));
	while ((error = open_events(recording)) && error->code == RINGS_TOO_LARGE &&
	       shrink_rings(recording))
		error_destroy(error);
	if (!recording->target.follows_children)
		recording->reconciler.only = &recording->target.processes;
	return error;
}

static struct error *start_writer(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	AUTO_FREE char *bundle =
		settings->bundle ? path_from_beside(settings->output, settings->bundle) : nullptr;
	/* A FIFO may never get its reader, and nothing would be left behind. */
	MORTAL_IF(destination_is_pipe(settings->output));

	codec_init(&recording->codec, &settings->events);
	stack_context_init(&recording->stacks, &settings->events, &recording->codec);
	TRY(writer_create(
		&(struct writer_settings){
			settings->output, &settings->events, settings->argv, settings->run_as,
			settings->level, settings->flush_size, settings->backlog_limit,
			recording->plan.count, settings->rotation.timestamped,
			settings->rotation.max_files, .codec = &recording->codec, .bundle = bundle,
			.binaries_stored = recording->stores[STORE_CACHE] || settings->bundle,
			.features = &recording->features },
		&recording->writer));
	tracker_init(&recording->tracker, recording->writer, recording->resolver,
		     needs_data_mappings(settings));
	recording->tracker.hides_ids = settings->no_ids;
	recording->jit =
		(struct jit){ &recording->stacks.jit, recording->resolver, recording->writer,
			      recording->stores[STORE_CACHE] || settings->bundle, settings->jit };
	recording->stacks.jit.is_wanted = recording->resolver;
	recording->reconciler.tracker = &recording->tracker;
	recording->reconciler.processes_move_in = recording->target.kind == TARGET_CGROUPS;
	return nullptr;
}

/* A file for the summary is emptied only once the rest has started. */
static struct error *start_output(struct recording *recording)
{
	const char *path = recording->settings->summary;

	if (path && destination_is_pipe(path)) {
		MORTAL_IF(true);
		TRY(open_summary(recording->settings, &recording->summary_fd));
	}
	TRY(start_writer(recording));
	return recording->summary_fd < 0 ? open_summary(recording->settings, &recording->summary_fd)
					 : nullptr;
}

static struct error *start_watching(struct recording *recording)
{
	int epoll_fd = recording->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	const int fds[] = { recording->signal_fd, writer_failure_fd(recording->writer),
			    recording->control.commands,
			    recording->resolver ? client_fd(resolver_client(recording->resolver))
						: -1 };
	struct readers_settings readers = { .plan = &recording->plan,
					    .stacks = &recording->stacks,
					    .writer = recording->writer,
					    .filtered = recording->filtered };

	if (recording->rule_client) {
		readers.deferred = recording->deferred =
			deferred_create(&recording->stacks, writer_stream(recording->writer, 0),
					recording->rule_client);
	}
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		TRY(watch_edges(epoll_fd, fds[i]));
	for (size_t i = 0; i < recording->target.watch_count; i++)
		TRY(watch_edges(epoll_fd, recording->target.watches[i].pidfd));
	TRY(source_watch(recording->source, epoll_fd));
	if (recording->sampler)
		readers.rings = sampler_rings(recording->sampler, &readers.ring_count);
	for (size_t i = 0; i < readers.ring_count; i++)
		TRY(watch_edges(epoll_fd, readers.rings[i].fd));
	return readers_create(&readers, &recording->readers);
}

struct error *recording_start(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;

	TRY(recording_open_events(recording));
	TRY(target_check(&recording->target));
	TRY(start_output(recording));
	TRY(start_watching(recording));
	TRY(describe_targets(recording));
	if (recording->sampler && !settings->starts_disabled &&
	    recording->target.kind != TARGET_COMMAND)
		sampler_enable(recording->sampler, ALL_EVENTS, true);
	if (settings->sampling.off_cpu && !settings->starts_disabled)
		waits_enable(&recording->waits, true);
	recording->started = recording->reconciler.started = clock_now();
	if (recording->child.pid) {
		let_go_of_inherited();
		TRY(child_release(&recording->child));
	}
	if (recording->rings.has_dumps)
		ask_for_quick_wake_ups();
	writer_publish(recording->writer);
	return nullptr;
}

void recording_free(struct recording *recording)
{
	child_end(&recording->child, (struct signal){}, recording->signal_fd);
	readers_destroy(recording->readers);
	if (recording->tracker.waiting)
		client_give_up(resolver_client(recording->resolver));
	tracker_settle(&recording->tracker, NEVER);
	jit_free(&recording->jit);
	litter_remove(&recording->litter, true);
	waits_free(&recording->waits);
	deferred_destroy(recording->deferred);
	tracker_free(&recording->tracker);
	/* A thread may still be writing. */
	if (!recording->output_abandoned)
		writer_destroy(recording->writer);
	sampler_destroy(recording->sampler);
	source_destroy(recording->source);
	resolver_destroy(recording->resolver);
	rule_client_destroy(recording->rule_client);
	stack_context_free(&recording->stacks);
	hot_code_free(&recording->hot_code);
	control_close(&recording->control);
	target_close(&recording->target);
	close_fd(&recording->signal_fd);
	close_fd(&recording->epoll_fd);
	close_fd(&recording->summary_fd);
	for (int role = 0; role < STORE_ROLES; role++)
		free(recording->stores[role]);
	codec_free(&recording->codec);
	features_free(&recording->features);
	free(recording->cache);
	free(recording->plan.threads);
	free(recording->why_no_bpf);
}

struct recording recording_new(struct record_settings *settings)
{
	return (struct recording){ .settings = settings,
				   .signal_fd = -1,
				   .epoll_fd = -1,
				   .summary_fd = -1,
				   .control = CONTROL_NONE,
				   .launched = clock_now() };
}

struct error *recording_open_events(struct recording *recording)
{
	TRY(start_processes(recording));
	return start_events(recording);
}

void recording_enable(struct recording *recording, size_t event, bool enable)
{
	const struct event_list *events = &recording->settings->events;

	if (recording->sampler)
		sampler_enable(recording->sampler, event, enable);
	if (event == ALL_EVENTS ? recording->settings->sampling.off_cpu
				: events->events[event].times_waits)
		waits_enable(&recording->waits, enable);
}

uint64_t recording_samples(const struct recording *recording)
{
	uint64_t total = 0;

	for (size_t i = 0; i < recording->settings->events.count; i++)
		total += readers_samples(recording->readers, i);
	return total;
}
