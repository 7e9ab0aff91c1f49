// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/loop.h"

#include <inttypes.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/merge.h"
#include "record/answers.h"
#include "record/obey.h"
#include "track/resync.h"

/* Reading every process afresh may take at most this share of the time. */
#define RESYNC_DUTY 10

/* For the ids that a file still needs, a rotation holds up the rings this long, and tries again. */
#define ROTATION_WAIT (10 * MILLISECOND)

#define MOST_HELD_REGIONS 2048

struct loop {
	struct recording *recording;
	struct merge merge;
	uint64_t cut;	  /* of this round */
	uint64_t drained; /* the same, unless the source had to stop short */
	uint64_t due;	  /* of the next round */
	uint64_t round_ended, checkpoint;
	uint64_t lost_since, next_resync; /* lost_since is NEVER if no resync is owed */
	uint64_t next_rotation, end;
	uint64_t insertions_at_move;
	uint64_t rotation_wait;
	bool rotation_asked, has_cut_waits;
	size_t toggles_done;
	struct buffer wait;
	uint32_t own_pid;
};

static void take_event(void *context, const struct task_event *event)
{
	struct loop *loop = context;
	struct recording *recording = loop->recording;

	reconciler_take(&recording->reconciler, event);
	jit_take_event(&recording->jit, &recording->tracker.processes, event);
	litter_note(&recording->litter, event);
}

static void take_sample(void *context, const struct sample *sample)
{
	struct loop *loop = context;
	struct recording *recording = loop->recording;
	const struct process *process = reconciler_take_sample(&recording->reconciler, sample);
	const struct address_space *space = process ? &process->space : nullptr;

	if (recording->settings->events.events[sample->event].times_waits) {
		waits_take_sample(&recording->waits, sample, space);
		return;
	}
	hot_code_count(&recording->hot_code, process, sample);
	readers_take_sample(recording->readers, loop->merge.current, sample, space);
}

/* A wait is in the kernel, unless nothing is known of that part. */
static void take_wait(void *context, const struct sample *thread, const struct sample_body *body,
		      const struct address_space *space)
{
	struct loop *loop = context;
	struct recording *recording = loop->recording;
	const struct event_list *events = &recording->settings->events;
	struct sample sample = { .time = MAX(thread->time, loop->round_ended + 1),
				 .address =
					 body->chain.count ? *body->chain.values : thread->address,
				 .pid = thread->pid,
				 .tid = thread->tid,
				 .event = events->count - 1,
				 .in_kernel = body->chain.count };
	const struct process *process =
		processes_take_sample(&recording->tracker.processes, &sample);

	if ((recording->target.kind == TARGET_THREADS &&
	     !pids_has(&recording->target.threads, (pid_t)sample.tid)) ||
	    sample.pid == loop->own_pid)
		return;
	/* Until its exec, the command is a part of bidrec. */
	if ((pid_t)sample.pid == recording->child.pid && process && !process->space.count)
		return;
	codec_encode_wait(&events->events[sample.event], &sample, body, &loop->wait);
	sample.record = (const void *)loop->wait.data;
	readers_add_sample(recording->readers, &sample,
			   space
				   ?: process ? &process->space
					      : nullptr);
}

static void take_record(void *context, const struct perf_event_header *record)
{
	struct loop *loop = context;
	struct recording *recording = loop->recording;
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;

	if (is_switch && recording->waits.is_enabled && !recording->waits.hooks)
		switches_add_record(&recording->waits.switches, &recording->codec, record);
	if (!is_switch || recording->settings->sampling.switch_events)
		readers_take_record(recording->readers, loop->merge.current, record);
}

/* Passes the events and samples up to the cut through the model. */
static void drain(struct loop *loop, bool is_last)
{
	struct recording *recording = loop->recording;
	struct tracker_totals *totals = &recording->tracker.totals;
	struct loss loss = source_take_loss(recording->source);

	loss.since = MAX(loss.since, MAX(loop->round_ended, recording->started) + 1);
	reconciler_begin(&recording->reconciler, loss);
	merge_begin(&loop->merge);

	uint64_t reached = source_drain(recording->source, loop->cut,
					&(struct task_sink){ merge_take, &loop->merge });

	loop->drained = MAX(loop->drained, reached);
	merge_advance(&loop->merge, is_last ? NEVER : loop->drained);
	reconciler_end(&recording->reconciler);

	uint64_t lost = loss.count + TAKE(recording->reconciler.ignored, 0);

	totals->lost += lost;
	totals->skipped += loss.skips;
	if (lost || loss.skips)
		writer_add_lost_mappings(recording->writer, lost + loss.skips);
	if (loss.count || loss.skips)
		loop->lost_since = recording->has_proc ? MIN(loop->lost_since, loss.since) : NEVER;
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

/* Samples that wait hold on to the regions that were replaced since. */
static void move_samples(struct loop *loop, bool is_last)
{
	const struct recording *recording = loop->recording;
	uint64_t insertions = recording->tracker.processes.insertions;
	bool all = is_last || insertions - loop->insertions_at_move >= MOST_HELD_REGIONS;

	readers_move(recording->readers,
		     all ? 0
			 : ring_sizes_batch(&recording->rings, recording->settings->flush_size));
	if (all)
		loop->insertions_at_move = insertions;
}

static void run_round(struct loop *loop, bool is_last)
{
	struct recording *recording = loop->recording;
	struct tracker *tracker = &recording->tracker;

	loop->cut = clock_now();
	drain(loop, is_last);

	bool has_sleepers = waits_advance(&recording->waits, loop->drained, is_last);

	move_samples(loop, is_last);
	make_up_for_losses(loop, is_last);
	reconciler_adopt(&recording->reconciler, recording->has_proc);
	if (recording->has_proc)
		resync_forget_unmapped(tracker);
	loop->due = take_answers(recording, loop->drained) * !has_sleepers;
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

	readers_move(recording->readers, 0);
	loop->due = take_answers(recording, loop->drained);

	uint64_t waiting = tracker_oldest_waiting(&recording->tracker);
	uint64_t deferred = oldest_deferred(recording);

	/* A reader's thread has had since the last checkpoint to add its samples. */
	if (recording->resolver)
		jit_advance(&recording->jit,
			    MIN(deferred,
				loop->checkpoint - MIN(loop->checkpoint, WRITER_FLUSH_INTERVAL)));

	uint64_t unnamed = jit_oldest_waiting(&recording->jit);

	waiting = MIN(waiting, MIN(deferred, unnamed));
	if (MIN(MIN(waiting, loop->lost_since), loop->drained) > loop->round_ended) {
		writer_end_round(recording->writer);
		loop->round_ended = loop->cut;
	}
	stream_flush(writer_stream(recording->writer, 0));
	readers_flush(recording->readers);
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
	/* Again and again, that could put a rotation off for ever. */
	if (!TAKE(loop->has_cut_waits, true))
		waits_advance(&recording->waits, loop->drained, true);
	readers_move(recording->readers, 0);
	/* Each try brings new generated code, whose names may take longer than that. */
	loop->rotation_wait = recording->jit.processes ? 2 * loop->rotation_wait : 0;
	loop->rotation_wait = MAX(loop->rotation_wait, ROTATION_WAIT);
	if (!settle(recording, clock_now() + loop->rotation_wait)) {
		loop->due = 0;
		return;
	}
	writer_rotate(recording->writer);
	tracker_replay(&recording->tracker, TIME_BEFORE);
	writer_begin_body(recording->writer);
	log_info("wrote %s", writer_totals(recording->writer).path);
	loop->rotation_wait = 0;
	loop->rotation_asked = loop->has_cut_waits = false;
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

/* Returns whether a round is due, which it is not for the agent's answers alone. */
static bool wait_for_work(struct loop *loop, uint64_t rest)
{
	struct recording *recording = loop->recording;
	uint64_t due = obey_delays(loop);
	struct epoll_event ready[64];

	due = MIN(due, MIN(loop->due, loop->cut + rest));
	due = MIN(MIN(due, loop->end), MIN(loop->checkpoint, loop->next_rotation));
	if (loop->drained < loop->cut)
		due = 0;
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
	return count != 1 || !recording->resolver || recording->ending || clock_now() >= due ||
	       ready->data.fd != client_fd(resolver_client(recording->resolver));
}

static uint64_t activity(const struct recording *recording)
{
	return recording->resolver ? resolver_activity(recording->resolver) : 0;
}

static void stop(struct loop *loop)
{
	struct recording *recording = loop->recording;
	struct wait_hooks *waits = recording->waits.hooks;

	recording->stopped = clock_now();
	if (recording->sampler)
		sampler_enable(recording->sampler, ALL_EVENTS, false);
	if (waits)
		wait_hooks_ignore_new_tasks(waits);
	source_stop(recording->source);
	run_round(loop, true);
	/* No task work may be on its way into a queue when the maps are closed. */
	if (waits)
		wait_hooks_disable(waits);
	readers_stop(recording->readers);
	if (recording->sampler)
		readers_count_last_losses(recording->readers,
					  sampler_count_lost(recording->sampler),
					  waits ? wait_hooks_count_lost(waits) : 0);
	settle_for_good(recording);
	if (recording->tracker.unwritten)
		writer_add_lost_mappings(recording->writer, recording->tracker.unwritten);
	log_status("");
}

void loop_run(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	uint64_t interval = settings->rotation.interval, seen_activity = 0;
	struct loop loop = { .recording = recording,
			     .drained = recording->started,
			     .lost_since = NEVER,
			     .next_rotation = interval ? recording->started + interval : NEVER,
			     .end = settings->duration ? recording->started + settings->duration
						       : NEVER };

	loop.merge = (struct merge){ .codec = &recording->codec,
				     .consumer = { take_event, take_sample, &loop },
				     .take_record = take_record };
	if (recording->sampler)
		loop.merge.rings = sampler_rings(recording->sampler, &loop.merge.ring_count);
	jit_take_running(&recording->jit, &recording->tracker.processes);
	loop.own_pid = getpid();
	recording->waits.sink = (struct wait_sink){ take_wait, &loop };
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
		uint64_t rest = source_rest(recording->source, seen_activity != before);

		while (!wait_for_work(&loop, rest))
			loop.due = take_answers(recording, loop.drained);
	}
	stop(&loop);
	buffer_free(&loop.wait);
	merge_free(&loop.merge);
}
