// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/loop.h"

#include <inttypes.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "track/resync.h"
#include "track/sharing.h"

/* Reading every process afresh may take at most this share of the time. */
#define RESYNC_DUTY 10

/* For the ids that a file still needs, a rotation holds up the rings this long, and tries again. */
#define ROTATION_WAIT (10 * MILLISECOND)

struct loop {
	struct recording *recording;
	struct buffer sightings;
	uint64_t cut; /* everything up to this time has been drained */
	uint64_t due; /* of the next round */
	uint64_t round_ended, checkpoint;
	uint64_t lost_since, next_resync; /* lost_since is NEVER if no resync is owed */
	uint64_t last_loss;
	uint64_t next_rotation, end;
	bool rotation_asked;
	size_t toggles_done;
};

static void drain_source(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct tracker_totals *totals = &recording->tracker.totals;
	struct loss loss = source_take_loss(recording->source);

	loss.since = MAX(loss.since, MAX(loop->round_ended, recording->started) + 1);
	reconciler_begin(&recording->reconciler, loss);
	source_drain(recording->source, loop->cut,
		     &(struct task_sink){ reconciler_take, &recording->reconciler });
	reconciler_end(&recording->reconciler);

	uint64_t lost = loss.count + TAKE(recording->reconciler.ignored, 0);

	totals->lost += lost;
	totals->skipped += loss.skips;
	if (lost || loss.skips)
		writer_add_lost_mappings(recording->writer, lost + loss.skips);
	if (loss.count || loss.skips) {
		loop->last_loss = clock_now();
		loop->lost_since = recording->has_proc ? MIN(loop->lost_since, loss.since) : NEVER;
	}
}

static void make_up_for_losses(struct loop *loop, bool is_last)
{
	if (loop->lost_since == NEVER || (loop->cut < loop->next_resync && !is_last))
		return;

	uint64_t start = clock_now();

	resync_distrusted(&loop->recording->tracker);
	loop->lost_since = NEVER;
	loop->next_resync = start + RESYNC_DUTY * (clock_now() - start);
}

static void adopt(struct loop *loop, const struct sighting *sighting)
{
	struct tracker *tracker = &loop->recording->tracker;
	uint64_t since = sighting->first - 1;

	if (since < loop->last_loss)
		reconciler_distrust(tracker, processes_get(&tracker->processes, sighting->pid),
				    since - 2);
	resync_process(tracker, sighting->pid, since);
	sharing_discover(&tracker->processes, sighting->pid);
}

/* A process can be sampled unannounced: it moved into the cgroup, or its fork was lost. */
static void follow_samples(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct processes *processes = &recording->tracker.processes;

	loop->sightings.size = 0;
	readers_take_sightings(recording->readers, &loop->sightings);

	struct sighting *sightings = (struct sighting *)loop->sightings.data;
	size_t count = loop->sightings.size / sizeof(*sightings), resynced = 0;

	processes_sighted(processes, sightings, &count);
	for (size_t i = 0; i < count && recording->has_proc; i++) {
		const struct process *process = processes_find(processes, sightings[i].pid);

		if (sightings[i].pid == KERNEL_PID || sightings[i].last > loop->cut ||
		    (process ? process->complete
			     : processes_just_ended(processes, sightings[i].pid)))
			continue;
		adopt(loop, &sightings[i]);
		sightings[resynced++] = sightings[i];
	}
	processes_sighted(processes, sightings, &resynced);
}

/* Samples are marked first and read last, so every mapping that they need is known by then. */
static void run_round(struct loop *loop, bool is_last)
{
	struct recording *recording = loop->recording;
	struct tracker *tracker = &recording->tracker;

	readers_mark(recording->readers);
	loop->cut = clock_now();
	drain_source(loop);
	make_up_for_losses(loop, is_last);
	readers_read(recording->readers);
	follow_samples(loop);
	if (recording->has_proc)
		resync_forget_unmapped(tracker);
	loop->due = tracker_advance(tracker, loop->cut);
}

static void show_status(const struct loop *loop)
{
	const struct recording *recording = loop->recording;
	const struct tracker_totals *mappings = &recording->tracker.totals;
	struct writer_totals written = writer_totals(recording->writer);
	AUTO_FREE char *line = format(
		"bidrec: %.1f s, %" PRIu64 " samples, %" PRIu64 " mappings, %s, %" PRIu64 " lost",
		seconds(loop->cut - recording->started), recording_samples(recording),
		mappings->mappings, size_text(written.written_bytes).text,
		written.lost_samples + mappings->lost + mappings->skipped);

	log_status(line);
}

/* A round may end only if nothing from before the previous end is still to be written. */
static void checkpoint(struct loop *loop)
{
	struct recording *recording = loop->recording;

	if (MIN(tracker_oldest_waiting(&recording->tracker), loop->lost_since) >
	    loop->round_ended) {
		writer_end_round(recording->writer);
		loop->round_ended = loop->cut;
	}
	stream_flush(writer_stream(recording->writer, 0));
	processes_tidy(&recording->tracker.processes);
	if (recording->resolver)
		resolver_tidy(recording->resolver);
	show_status(loop);
	loop->checkpoint = loop->cut + WRITER_FLUSH_INTERVAL;
}

static void rotate_if_due(struct loop *loop)
{
	struct recording *recording = loop->recording;
	const struct rotation_settings *rotation = &recording->settings->rotation;

	loop->rotation_asked |=
		loop->cut >= loop->next_rotation ||
		(rotation->size && writer_totals(recording->writer).file_bytes >= rotation->size);
	while (loop->next_rotation <= loop->cut)
		loop->next_rotation += rotation->interval;
	if (!loop->rotation_asked || writer_is_full(recording->writer))
		return;
	if (!tracker_settle(&recording->tracker, clock_now() + ROTATION_WAIT)) {
		loop->due = 0;
		return;
	}
	writer_rotate(recording->writer);
	tracker_replay(&recording->tracker, TIME_BEFORE);
	writer_begin_body(recording->writer);
	log_info("wrote %s", writer_totals(recording->writer).path);
	loop->rotation_asked = false;
}

static void enable_events(struct recording *recording, const char *name, bool enable)
{
	const struct event_list *events = &recording->settings->events;
	size_t index = 0;

	while (*name && index < events->count && strcmp(events->events[index].name, name))
		index++;
	if (index == events->count) {
		log_warning("--control: there is no event %s", name);
	} else if (recording->sampler) {
		sampler_enable(recording->sampler, *name ? index : ALL_EVENTS, enable);
		log_info("%s %s", *name ? name : "events", enable ? "enabled" : "disabled");
	}
}

static void obey_control(struct recording *recording)
{
	const struct event_list *events = &recording->settings->events;
	struct control_command command;

	while (control_next(&recording->control, &command)) {
		if (command.verb == CONTROL_ENABLE || command.verb == CONTROL_DISABLE)
			enable_events(recording, command.argument, command.verb == CONTROL_ENABLE);
		if (command.verb == CONTROL_STOP)
			recording->ending = ENDED_BY_CONTROL;
		for (size_t i = 0; command.verb == CONTROL_EVLIST && i < events->count; i++)
			log_error("%s", events->events[i].name);
		control_ack(&recording->control);
	}
}

/* Returns when the next one is due. */
static uint64_t obey_delays(struct loop *loop)
{
	const struct record_settings *settings = loop->recording->settings;

	for (; loop->toggles_done < settings->toggle_count; loop->toggles_done++) {
		uint64_t due = loop->recording->started + settings->toggles[loop->toggles_done];

		if (due > clock_now())
			return due;
		enable_events(loop->recording, "", loop->toggles_done % 2 == 0);
	}
	return NEVER;
}

static void obey_signals(struct loop *loop)
{
	struct recording *recording = loop->recording;

	for (struct signal signal; (signal = signals_next(recording->signal_fd)).number;) {
		if (signal.number == SIGUSR2)
			loop->rotation_asked |= recording->settings->rotation.on_signal;
		if (signal.number == SIGCHLD && child_check(&recording->child) &&
		    !recording->ending)
			recording->ending = ENDED_BY_COMMAND;
		if (signal_ends_recording(signal.number)) {
			recording->ending = ENDED_BY_SIGNAL;
			recording->ending_signal = signal;
		}
	}
}

static void wait_for_work(struct loop *loop, uint64_t rest)
{
	struct recording *recording = loop->recording;
	uint64_t due = obey_delays(loop);
	struct epoll_event ready[64];

	due = MIN(due, MIN(loop->due, loop->cut + rest));
	due = MIN(MIN(due, loop->end), MIN(loop->checkpoint, loop->next_rotation));
	if (loop->lost_since != NEVER)
		due = MIN(due, loop->next_resync);

	int count = epoll_wait(recording->epoll_fd, ready, ARRAY_SIZE(ready),
			       recording->ending ? 0 : clock_timeout(MAX(due, loop->cut + 1)));

	for (int i = 0; i < count; i++) {
		if (ready[i].data.fd == recording->signal_fd)
			obey_signals(loop);
		else if (ready[i].data.fd == recording->control.commands)
			obey_control(recording);
		else if (ready[i].data.fd == writer_failure_fd(recording->writer))
			recording->ending = ENDED_BY_WRITE_ERROR;
	}
	if (!recording->ending && target_has_ended(&recording->target))
		recording->ending = ENDED_BY_TARGETS;
}

static uint64_t activity(const struct recording *recording)
{
	return recording->resolver ? resolver_activity(recording->resolver) : 0;
}

static void stop(struct loop *loop)
{
	struct recording *recording = loop->recording;

	recording->stopped = clock_now();
	if (recording->sampler)
		sampler_enable(recording->sampler, ALL_EVENTS, false);
	source_stop(recording->source);
	readers_stop(recording->readers);
	run_round(loop, true);
	readers_count_last_losses(recording->readers);
	recording->last_wait =
		(struct last_wait){ .signal_fd = recording->signal_fd,
				    .was_signalled = recording->ending_signal.number };
	while (!tracker_settle(&recording->tracker, clock_now() + LAST_WAIT_STEP)) {
		if (!last_wait_goes_on(&recording->last_wait))
			client_give_up(resolver_client(recording->resolver));
	}
	if (recording->tracker.unwritten)
		writer_add_lost_mappings(recording->writer, recording->tracker.unwritten);
	log_status("");
}

void loop_run(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	uint64_t interval = settings->rotation.interval, seen_activity = 0;
	struct loop loop = { recording, .lost_since = NEVER,
			     .next_rotation = interval ? recording->started + interval : NEVER,
			     .end = settings->duration ? recording->started + settings->duration
						       : NEVER };

	writer_begin_body(recording->writer);
	while (!recording->ending) {
		run_round(&loop, false);
		if (loop.cut >= loop.checkpoint)
			checkpoint(&loop);
		rotate_if_due(&loop);
		if (settings->max_size &&
		    writer_totals(recording->writer).written_bytes >= settings->max_size)
			recording->ending = ENDED_BY_SIZE;
		if (loop.cut >= loop.end)
			recording->ending = ENDED_BY_DURATION;

		uint64_t before = TAKE(seen_activity, activity(recording));

		wait_for_work(&loop, source_rest(recording->source, seen_activity != before));
	}
	stop(&loop);
	buffer_free(&loop.sightings);
}
