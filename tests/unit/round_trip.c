// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Random events, at a random level and flush size, read back the same. For each seed it leaves
 * SEED.data and SEED.times, so that test_unit.py can ask perf too.
 */
#include <inttypes.h>

#include "model/id.h"
#include "output/writer.h"
#include "perfdata/reader.h"
#include "unit.h"

#define SEEDS 24
#define EVENTS 1500

/* Where a record is among the expected bytes. */
struct place {
	uint64_t time;
	size_t at, round;
	bool seen;
};

struct run {
	struct place places[EVENTS];
	size_t count, round;
	struct writer *writer;
	struct buffer expected;
	FILE *times;
	uint64_t time;
};

/* Noise that no compressor can shrink, or a run that any can. */
static void fill(uint8_t *bytes, size_t size)
{
	bool noisy = random() % 2;

	for (size_t i = 0; i < size; i++)
		bytes[i] = noisy ? random() : 'x';
}

static void add_sample(struct run *run)
{
	const long largest = RECORD_MAX_SIZE / 8 * 8;
	size_t size = random() % 50 ? 48 + random() % 40 * 8
				    : largest - random() % 2 * (random() % 8000 * 8);
	uint8_t *sample = buffer_extend(&run->expected, size);
	struct {
		struct perf_event_header header;
		uint64_t ip, pid_and_tid, time;
		uint32_t raw_size;
	} start = { { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, size },
		    1,
		    7ULL << 32 | 7,
		    run->time,
		    size - 36 };

	fill(sample, size);
	memcpy(sample, &start, 36);
	assert_true(stream_admit_sample(writer_stream(run->writer, 0), run->time));
	stream_add_sample(writer_stream(run->writer, 0), (const void *)sample);
	fprintf(run->times, "%" PRIu64 "\n", run->time);
}

static void add_task_event(struct run *run, const struct codec *codec)
{
	AUTO_BUFFER struct buffer record = {};
	AUTO_FREE char *path = format("/%0*" PRIu64, (int)(random() % 4000), run->time);
	struct task_event event = { random() % 2 ? TASK_MAPPING : TASK_RENAME, 7, 7, run->time,
				    .comm = "name" };

	if (event.kind == TASK_MAPPING)
		event.mapping = (struct mapping){ run->time << 12,
						  (run->time + 1) << 12,
						  0,
						  PROT_READ | PROT_EXEC,
						  MAP_PRIVATE,
						  .id = id_from_bytes(path, 1 + random() % 8),
						  .has_file = true,
						  .path = path };
	writer_add_task_event(run->writer, &event);
	encode_task_event(&record, codec, &event);
	buffer_add(&run->expected, record.data, record.size);
}

static void write_events(struct run *run, const char *path)
{
	struct event event = { "cpu-clock",
			       { PERF_TYPE_SOFTWARE, .sample_period = 1, .sample_id_all = true,
				 .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						PERF_SAMPLE_TIME | PERF_SAMPLE_RAW } };
	const struct event_list events = { &event, 1 };
	AUTO(codec_free) struct codec codec;
	int level = random() % 4 ? 1 + (int)(random() % 12) : random() % 3 ? 0 : 19;

	codec_init(&codec, &events);
	succeeds(writer_create(
		&(struct writer_settings){ path, &events, (char *[]){ "test", nullptr }, nullptr,
					   level, 1ULL << random() % 24, GIB, .codec = &codec },
		&run->writer));
	writer_publish(run->writer);
	for (int count = (int)(random() % EVENTS); count; count--) {
		run->time += 1 + random() % 1000;
		run->places[run->count++] =
			(struct place){ run->time, run->expected.size, run->round };
		if (random() % 8)
			add_sample(run);
		else
			add_task_event(run, &codec);
		if (!(random() % 200)) {
			writer_end_round(run->writer);
			run->round++;
		}
		stream_flush_if_due(writer_stream(run->writer, 0));
	}
	writer_finish(run->writer);
	succeeds(writer_close(run->writer));
	writer_destroy(run->writer);
}

static struct place *place_of(struct run *run, const struct perf_event_header *record)
{
	const uint64_t *words = (const uint64_t *)record;
	uint64_t time = words[record->type == PERF_RECORD_SAMPLE ? 3 : record->size / 8 - 1];
	size_t index = 0;

	while (index < run->count && run->places[index].time != time)
		index++;
	assert_true(index < run->count);
	return &run->places[index];
}

/* Each record comes once, and in its own round. Only samples may change places. */
static void read_events(struct run *run, const char *path)
{
	AUTO_READER struct reader reader;
	const struct perf_event_header *record;
	size_t count = 0, round = 0;
	uint64_t last_task_event = 0;

	succeeds(reader_open(&reader, path));
	for (succeeds(reader_next(&reader, &record)); record;
	     succeeds(reader_next(&reader, &record))) {
		if (record->type == RECORD_FINISHED_ROUND) {
			round++;
			continue;
		}

		struct place *place = place_of(run, record);

		assert_false(TAKE(place->seen, true));
		assert_int_equal(place->round, round);
		assert_in_range(place->at + record->size, 0, run->expected.size);
		assert_memory_equal(record, run->expected.data + place->at, record->size);
		assert_true(record->type == PERF_RECORD_SAMPLE ||
			    TAKE(last_task_event, place->time) < place->time);
		count++;
	}
	assert_int_equal(count, run->count);
}

TEST(any_sequence_reads_back)
{
	for (int seed = 1; seed <= SEEDS; seed++) {
		AUTO_FREE char *path = format("%d.data", seed);
		AUTO_FREE char *times = format("%d.times", seed);
		struct run run = { .times = fopen(times, "w"), .time = 1000000 };

		srandom(seed);
		write_events(&run, path);
		read_events(&run, path);
		buffer_free(&run.expected);
		fclose(run.times);
	}
}

RUN_TESTS(cmocka_unit_test(any_sequence_reads_back))
