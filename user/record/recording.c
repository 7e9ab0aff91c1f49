// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "maps/kernel.h"
#include "maps/snapshot.h"
#include "record/attach.h"
#include "record/sharing.h"
#include "record/summary.h"
#include "record/survey.h"
#include "store/layout.h"

#define RING_SIZE (512 * KIB)
#define LEAST_RING_SIZE (16 * KIB)
#define RING_SIZE_FOR_STACKS (2 * MIB)

/* Small enough that what is left at the end takes a millisecond to compress. */
#define WAKE_SIZE (32 * KIB)
#define WAKE_SIZE_FOR_STACKS (256 * KIB)

/* After a signal, how long an output may take nothing before it is given up. */
#define STALL_TIME (2 * SECOND)

/* Otherwise a file of bidrec's could take a closed stream's number, and get its messages. */
static void fill_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	close_fd(&fd);
}

/* A pipe, a lock or a file being written is then closed when the command closes it. */
static void let_go_of_inherited(void)
{
	AUTO_CLOSEDIR DIR *dir = opendir("/proc/self/fd");
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (const struct dirent *entry; dir && null >= 0 && (entry = readdir(dir));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (*entry->d_name != '.' && fd != STDERR_FILENO && !fcntl(fd, F_GETFD))
			dup3(null, fd, O_CLOEXEC);
	}
}

static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static char *absolute(const char *path)
{
	AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);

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

	if (settings->no_ids)
		return NULL;
	recording->cache = absolute(cache);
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
	TRY(signals_take_over(&signals, &recording->signal_fd));
	if (settings->command)
		TRY(child_start(
			&recording->child,
			&(struct child_settings){ settings->command, &signals, settings->run_as,
						  destination_is_stdout(settings->output) }));
	raise_descriptor_limit();
	TRY(target_open(&recording->target, settings, recording->child.pid));
	if (settings->threads)
		TRY(crew_plan(settings->threads, &recording->target.sampled, &recording->plan));
	if (settings->control)
		TRY(control_open(&recording->control, settings->control));
	return start_resolver(recording);
}

static struct error *start_sampler(struct recording *recording, int filter_fd)
{
	struct record_settings *settings = recording->settings;
	bool has_stacks = event_list_dumps_stacks(&settings->events);
	struct sampler_settings sampler = {
		&recording->target.sampled,
		.cgroup_fds = recording->target.cgroup_fds,
		.filter_fd = filter_fd,
		.enable_on_exec = !settings->starts_disabled,
		.wake_size = has_stacks ? WAKE_SIZE_FOR_STACKS : WAKE_SIZE,
		.ring_size = recording->sample_ring_size,
	};

	if (settings->no_samples)
		return NULL;
	TRY(attach(&recording->target, &settings->events, false, &sampler, &recording->sampler));
	recording->filtered = sampler.filter_fd >= 0;
	recording->intake.events_follow_tasks =
		!recording->filtered && recording->target.kind < TARGET_CGROUPS;
	return NULL;
}

static void *start_source(void *context)
{
	struct recording *recording = context;
	const struct record_settings *settings = recording->settings;
	struct source_settings source = { settings->source, !settings->no_ids,
					  recording->tracker.data_mappings,
					  recording->stores[STORE_CACHE] || settings->bundle,
					  recording->sideband_ring_size };

	if (recording->source)
		return NULL;
	TRY(source_create(&source, &recording->target, &recording->source));

	const char *why_no_bpf = source_why_no_bpf(recording->source);

	recording->source_kind = source_kind(recording->source);
	recording->why_no_bpf = why_no_bpf ? must(strdup(why_no_bpf)) : NULL;
	return NULL;
}

/*
 * Loading BPF takes the CPU, and the machine's first per-task event waits for an RCU grace period,
 * so the two go side by side; unless the events may need BPF's filter.
 */
static struct error *open_events(struct recording *recording)
{
	pthread_t loader;
	void *source_error;

	if (recording->target.kind == TARGET_PROCESSES) {
		TRY(start_source(recording));
		return start_sampler(recording, source_filter_fd(recording->source));
	}
	TRY(thread_start(&loader, start_source, recording));

	struct error *error = start_sampler(recording, -1);

	pthread_join(loader, &source_error);
	return error_first(error, source_error);
}

/* Halves the larger kind of ring that may shrink, and closes what has rings. */
static bool shrink_rings(struct recording *recording)
{
	bool has_sideband = !recording->source || recording->source_kind == SOURCE_SIDEBAND;
	size_t *samples = &recording->sample_ring_size, *sideband = &recording->sideband_ring_size;
	/* A ring must hold a whole sample. */
	size_t least = LEAST_RING_SIZE + (recording->tracker.data_mappings ? 2 * UINT16_MAX : 0);
	bool samples_can = !recording->settings->ring_size && *samples > least;
	bool sideband_can = has_sideband && *sideband > LEAST_RING_SIZE;

	if (sideband_can && (*sideband >= *samples || !samples_can))
		*sideband /= 2;
	else if (samples_can)
		*samples /= 2;
	else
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

	recording->tracker.data_mappings = event_list_dumps_stacks(&settings->events);
	recording->sideband_ring_size = SIDEBAND_RING_SIZE;
	recording->sample_ring_size = settings->ring_size
					      ?: recording->tracker.data_mappings
						 ? RING_SIZE_FOR_STACKS
						 : RING_SIZE;
	while ((error = open_events(recording)) && error->code == RINGS_TOO_LARGE &&
	       shrink_rings(recording))
		error_destroy(error);
	if (!recording->target.follows_children)
		recording->intake.only = &recording->target.processes;
	return error;
}

static struct error *start_writer(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	/* A FIFO may never get its reader, and nothing would be left behind. */
	MORTAL_IF(destination_is_pipe(settings->output));

	TRY(writer_create(
		&(struct writer_settings){
			settings->output, &settings->events, settings->argv, settings->run_as,
			settings->level, settings->flush_size, settings->backlog_limit,
			recording->plan.count, settings->rotation.timestamped,
			settings->rotation.max_files,
			.binaries_stored = recording->stores[STORE_CACHE] || settings->bundle },
		&recording->writer));
	recording->tracker.writer = recording->writer;
	recording->tracker.resolver = recording->tracker.processes.resolver = recording->resolver;
	recording->intake.tracker = &recording->tracker;
	return NULL;
}

/* A file for the summary is emptied only once the rest has started. */
static struct error *start_output(struct recording *recording)
{
	const char *path = recording->settings->summary;

	if (path && destination_is_pipe(path)) {
		MORTAL_IF(true);
		TRY(summary_open(recording));
	}
	TRY(start_writer(recording));
	return recording->summary_fd < 0 ? summary_open(recording) : NULL;
}

static struct error *start_watching(struct recording *recording)
{
	int epoll_fd = recording->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	const int fds[] = { recording->signal_fd, writer_failure_fd(recording->writer),
			    recording->control.commands,
			    recording->resolver ? client_fd(resolver_client(recording->resolver))
						: -1 };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		TRY(watch_edges(epoll_fd, fds[i]));
	for (size_t i = 0; i < recording->target.watch_count; i++)
		TRY(watch_edges(epoll_fd, recording->target.watches[i].pidfd));
	TRY(source_watch(recording->source, epoll_fd));
	return crew_create(&(struct crew_settings){ &recording->plan, &recording->settings->events,
						    recording->sampler, recording->writer,
						    recording->filtered, epoll_fd },
			   &recording->crew);
}

static void note_lowest(void *context, const struct task_event *event)
{
	uint64_t *lowest = context;

	*lowest = MIN(*lowest, event->mapping.start);
}

static void describe_kernel(struct recording *recording)
{
	const struct event_list *events = &recording->settings->events;
	const struct task_sink sink = { tracker_take, &recording->tracker };
	uint64_t first_hook = UINT64_MAX;
	bool samples_kernel = false;

	for (size_t i = 0; i < events->count; i++)
		samples_kernel |= !events->events[i].attr.exclude_kernel;
	if (!samples_kernel)
		return;
	source_describe(recording->source, &(struct task_sink){ note_lowest, &first_hook });
	recording->kernel_hidden = !kernel_snapshot(&sink, first_hook);
	source_describe(recording->source, &sink);
	recording->kernel_id = kernel_build_id();
}

/* The source is live and sampling is not, so there is no gap, and no sample comes too early. */
static struct error *describe_targets(struct recording *recording)
{
	AUTO_PIDS struct pids running = { 0 };
	struct error *no_proc = snapshot_check_proc();
	pid_t command = recording->child.pid;

	recording->has_proc = !no_proc;
	error_destroy(no_proc);
	describe_kernel(recording);
	if (recording->target.kind == TARGET_COMMAND)
		tracker_take(&recording->tracker,
			     &(struct task_event){ TASK_RENAME, command, command,
						   .comm = "bidrec-exec" });
	target_list_processes(&recording->target, &running);
	for (size_t i = 0; i < running.count; i++) {
		int result = survey_process(&recording->tracker, running.values[i], TIME_BEFORE);

		if (result == -EACCES && target_was_chosen(&recording->target, running.values[i]))
			return error_remedy(error_errno(-result, "cannot read /proc/%d/maps",
							running.values[i]),
					    "use sudo, or CAP_SYS_PTRACE");
	}
	for (size_t i = 0; i < running.count; i++)
		sharing_discover(&recording->tracker.processes, running.values[i]);
	return NULL;
}

static struct error *start(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;

	TRY(start_processes(recording));
	TRY(start_events(recording));
	TRY(target_check(&recording->target));
	TRY(start_output(recording));
	TRY(start_watching(recording));
	TRY(describe_targets(recording));
	if (recording->sampler && !settings->starts_disabled &&
	    recording->target.kind != TARGET_COMMAND)
		sampler_enable(recording->sampler, ALL_EVENTS, true);
	recording->started = clock_now();
	if (recording->child.pid) {
		let_go_of_inherited();
		TRY(child_release(&recording->child));
	}
	writer_publish(recording->writer);
	return NULL;
}

static struct error *await_output(struct recording *recording)
{
	uint64_t taken = 0, moved = clock_now();

	while (!writer_wait(recording->writer, clock_now() + PATIENCE_STEP)) {
		uint64_t total = writer_delivered(recording->writer);

		if (TAKE(taken, total) != total)
			moved = clock_now();
		recording->output_abandoned =
			!patience_lasts(&recording->patience) ||
			(recording->patience.was_signalled && clock_now() > moved + STALL_TIME);
		if (recording->output_abandoned)
			return error_new(
				"a signal ended the wait for %s, which lacks its last %s",
				strcmp(recording->settings->output, "-")
					? recording->settings->output
					: "the pipe's reader",
				size_text(writer_totals(recording->writer).written_bytes - total)
					.text);
	}
	return writer_close(recording->writer);
}

static void await_stores(struct recording *recording)
{
	struct client *client = resolver_client(recording->resolver);

	for (uint64_t due; (due = resolver_advance(recording->resolver, NEVER)) != NEVER;) {
		if (patience_lasts(&recording->patience))
			client_wait(client, MIN(due, clock_now() + PATIENCE_STEP));
		else
			client_give_up(client);
	}
	recording->agent = client_finish(client);
}

/* The file is finished first. The command and the stores may take longer. */
static struct error *finish(struct recording *recording)
{
	writer_finish(recording->writer);
	child_end(&recording->child, recording->ending_signal, recording->signal_fd);
	tracker_free(&recording->tracker);

	struct error *error = await_output(recording);

	if (recording->resolver)
		await_stores(recording);
	recording->finished = clock_now();
	return error;
}

static void release(struct recording *recording)
{
	child_end(&recording->child, (struct signal){ 0 }, recording->signal_fd);
	crew_destroy(recording->crew);
	if (recording->tracker.waiting)
		client_give_up(resolver_client(recording->resolver));
	tracker_settle(&recording->tracker, NEVER);
	tracker_free(&recording->tracker);
	/* A thread may still be writing. */
	if (!recording->output_abandoned)
		writer_destroy(recording->writer);
	sampler_destroy(recording->sampler);
	source_destroy(recording->source);
	resolver_destroy(recording->resolver);
	control_close(&recording->control);
	target_close(&recording->target);
	close_fd(&recording->signal_fd);
	close_fd(&recording->epoll_fd);
	close_fd(&recording->summary_fd);
	for (int role = 0; role < STORE_ROLES; role++)
		free(recording->stores[role]);
	free(recording->cache);
	free(recording->plan.shifts);
	free(recording->why_no_bpf);
}

static struct recording new_recording(struct record_settings *settings)
{
	return (struct recording){ .settings = settings,
				   .signal_fd = -1,
				   .epoll_fd = -1,
				   .summary_fd = -1,
				   .control = CONTROL_NONE,
				   .launched = clock_now() };
}

struct error *record_rehearse(struct record_settings *settings, enum source_kind *source)
{
	AUTO(release) struct recording recording = new_recording(settings);

	TRY(start_processes(&recording));
	TRY(start_events(&recording));
	*source = recording.source_kind;
	return NULL;
}

/* Wrappers excuse a recorder that died of the signal, as perf does, but not one that exited. */
static int final_status(const struct recording *recording, int status)
{
	int signal = recording->ending == ENDED_BY_SIGNAL    ? recording->ending_signal.number
		     : recording->ending == ENDED_BY_COMMAND ? recording->child.signal
							     : 0;

	return status && (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) ? -signal
										     : status;
}

struct error *record(struct record_settings *settings, int *status)
{
	AUTO(release) struct recording recording = new_recording(settings);
	struct error *error = start(&recording);

	if (error && recording.child.ended) {
		log_error("%s", error->message);
		error_destroy(error);
		*status = recording.child.status;
		return NULL;
	}
	TRY(error);
	recording_run(&recording);
	error = finish(&recording);
	/* A command that only timed the recording of others does not fail by being cut short. */
	if (recording.ending == ENDED_BY_COMMAND ||
	    (recording.target.kind == TARGET_COMMAND && recording.ending != ENDED_BY_DURATION))
		*status = final_status(&recording, recording.child.status);
	return summary_report(&recording, error, *status);
}

uint64_t recording_samples(const struct recording *recording)
{
	uint64_t total = 0;

	for (size_t i = 0; i < recording->settings->events.count; i++)
		total += crew_samples(recording->crew, i);
	return total;
}
