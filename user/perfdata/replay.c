// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/replay.h"

#include "base/clock.h"
#include "perfdata/features.h"
#include "perfdata/record_queue.h"

/* The files of a directory are read side by side. Each is out of order by less than one of these.
 */
#define MOST_DISORDER (5 * SECOND)
#define LEAST_HELD (16 * MIB)
#define RECORDS_IN_A_TURN 256

struct replay {
	struct reader *reader;
	const struct consumer *consumer;
	struct record_queue queue;
	uint64_t latest, latest_of_last_round;
	uint64_t *reached; /* in each file; NEVER once it has ended */
	size_t parts, next_drain;
	bool has_late_mappings; /* which are in the queue from the start */
};

static void pass_on(void *context, const struct perf_event_header *record)
{
	const struct replay *replay = context;
	const struct consumer *consumer = replay->consumer;
	const struct codec *codec = &replay->reader->codec;
	struct task_event event;
	struct sample sample;

	if (decode_task_event(codec, record, &event) || decode_function(codec, record, &event))
		consumer->take_event(consumer->context, &event);
	else if (codec_decode_sample(codec, record, &sample))
		consumer->take_sample(consumer->context, &sample);
}

static bool is_late(const struct task_event *event)
{
	return event->kind == TASK_MAPPING && event->mapping.id.size &&
	       is_jit_image(event->mapping.path);
}

/* Such a file has no rounds for as long as its JITs ran, and would else be held in memory whole. */
static struct error *queue_late_mappings(struct replay *replay)
{
	const struct perf_event_header *record = nullptr;
	struct task_event event;

	if (!features_find_note(&replay->reader->features, NOTE_LATE_MAPPINGS) ||
	    !is_recording_file(replay->reader->path))
		return nullptr;

	AUTO_READER struct reader reader;

	TRY(reader_open(&reader, replay->reader->path));
	do {
		TRY(reader_next(&reader, &record));
		if (record && decode_task_event(&reader.codec, record, &event) && is_late(&event))
			record_queue_add(&replay->queue, record, event.time);
	} while (record);
	replay->has_late_mappings = true;
	return nullptr;
}

static struct error *take(struct replay *replay, const struct perf_event_header *record)
{
	struct reader *reader = replay->reader;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct task_event event = {};
	struct sample sample = {};

	/* A round of one file of a directory says nothing of the others. */
	if (record->type == RECORD_FINISHED_ROUND && !reader->is_directory)
		record_queue_drain(&replay->queue,
				   TAKE(replay->latest_of_last_round, replay->latest), pass_on,
				   replay);
	if (!is_sample && !is_task_record(record) &&
	    !decode_function(&reader->codec, record, &event))
		return nullptr;
	if (is_sample && !codec_decode_sample(&reader->codec, record, &sample))
		return input_damaged(&reader->input, "a sample is too short for its event");
	if (is_task_record(record))
		TRY(reader_task_event(reader, record, &event));

	uint64_t time = is_sample ? sample.time : event.time;

	replay->latest = MAX(replay->latest, time);
	replay->reached[reader->current] =
		MAX(replay->reached[reader->current], MIN(time, NEVER - 1));
	if (is_sample ? !replay->consumer->take_sample
		      : replay->has_late_mappings && is_late(&event))
		return nullptr;
	if (time == TIME_BEFORE)
		pass_on(replay, record);
	else
		record_queue_add(&replay->queue, record, time);
	if (replay->queue.records.size > REPLAY_LIMIT)
		record_queue_drain(&replay->queue, NEVER, pass_on, replay);
	return nullptr;
}

/* Goes on with the file that is furthest behind. Returns false if all have ended. */
static bool choose_part(struct replay *replay)
{
	size_t behind = 0;

	for (size_t i = 1; i < replay->parts; i++)
		behind = replay->reached[i] < replay->reached[behind] ? i : behind;
	reader_choose_part(replay->reader, behind);

	uint64_t reached = replay->reached[behind];

	if ((replay->parts > 1 || replay->has_late_mappings) &&
	    replay->queue.records.size > replay->next_drain + LEAST_HELD) {
		record_queue_drain(&replay->queue, reached - MIN(reached, MOST_DISORDER), pass_on,
				   replay);
		replay->next_drain = replay->queue.records.size;
	}
	return reached != NEVER;
}

static struct error *take_turn(struct replay *replay)
{
	const struct perf_event_header *record;

	for (int i = 0; i < RECORDS_IN_A_TURN; i++) {
		TRY(reader_next(replay->reader, &record));
		if (!record) {
			replay->reached[replay->reader->current] = NEVER;
			break;
		}
		TRY(take(replay, record));
	}
	return nullptr;
}

struct error *replay(struct reader *reader, const struct consumer *consumer)
{
	struct replay replay = { reader, consumer };
	struct error *error =
		queue_late_mappings(&replay) ?: reader_open_parts(reader, &replay.parts);

	replay.reached = NEW_ARRAY(uint64_t, replay.parts);
	while (!error && choose_part(&replay))
		error = take_turn(&replay);
	record_queue_drain(&replay.queue, NEVER, pass_on, &replay);
	record_queue_free(&replay.queue);
	free(replay.reached);
	return error;
}
