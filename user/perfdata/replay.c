// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/replay.h"

#include "base/clock.h"
#include "perfdata/record_queue.h"

struct replay {
	struct reader *reader;
	const struct consumer *consumer;
	struct record_queue queue;
	uint64_t latest, latest_of_last_round;
};

static void pass_on(void *context, const struct perf_event_header *record)
{
	const struct replay *replay = context;
	const struct consumer *consumer = replay->consumer;
	const struct codec *codec = &replay->reader->codec;
	struct task_event event;
	struct sample sample;

	if (decode_task_event(codec, record, &event))
		consumer->take_event(consumer->context, &event);
	else if (codec_decode_sample(codec, record, &sample))
		consumer->take_sample(consumer->context, &sample);
}

static struct error *take(struct replay *replay, const struct perf_event_header *record)
{
	struct reader *reader = replay->reader;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct task_event event = { 0 };
	struct sample sample = { 0 };

	/* A directory's files come one after another, so no round ends before the last. */
	if (record->type == RECORD_FINISHED_ROUND && !reader->is_directory)
		record_queue_drain(&replay->queue,
				   TAKE(replay->latest_of_last_round, replay->latest), pass_on,
				   replay);
	if (!is_sample && !is_task_record(record))
		return NULL;
	if (is_sample && !codec_decode_sample(&reader->codec, record, &sample))
		return input_damaged(&reader->input, "a sample is too short for its event");
	if (!is_sample)
		TRY(reader_task_event(reader, record, &event));

	uint64_t time = is_sample ? sample.time : event.time;

	replay->latest = MAX(replay->latest, time);
	if (is_sample && !replay->consumer->take_sample)
		return NULL;
	if (time == TIME_BEFORE)
		pass_on(replay, record);
	else
		record_queue_add(&replay->queue, record, time);
	if (replay->queue.records.size > REPLAY_LIMIT)
		record_queue_drain(&replay->queue, NEVER, pass_on, replay);
	return NULL;
}

struct error *replay(struct reader *reader, const struct consumer *consumer)
{
	struct replay replay = { reader, consumer };
	const struct perf_event_header *record;
	struct error *error;

	do
		error = reader_next(reader, &record);
	while (!error && record && !(error = take(&replay, record)));
	record_queue_drain(&replay.queue, NEVER, pass_on, &replay);
	record_queue_free(&replay.queue);
	return error;
}
