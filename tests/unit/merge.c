// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One process maps something new at one address again and again, and is sampled on several CPUs.
 * Each sample must meet the mapping of its own time: live, and again when read from the file.
 */
#include "capture/merge.h"

#include "model/processes.h"
#include "perfdata/replay.h"
#include "record/readers.h"
#include "unit.h"

#define RINGS 3
#define RING_SIZE (64 * KIB)
#define ROUNDS 300
#define STEPS 100
#define PID 7

struct rig {
	struct ring rings[RINGS];
	struct perf_event_mmap_page controls[RINGS];
	uint8_t data[RINGS][RING_SIZE];
	struct task_event events[STEPS];
	size_t event_count, samples_made;
	uint64_t time, generation;

	struct merge merge;
	struct writer *writer;
	struct readers *readers;
	struct processes processes;
	size_t samples_met;
};

/* The two events differ in their layouts and sizes. A sample's address says what it should meet. */
static void make_sample(struct rig *rig)
{
	struct ring *ring = &rig->rings[random() % RINGS];
	const uint64_t thread = (uint64_t)PID << 32 | PID;
	uint64_t first[] = { 0, 11, rig->generation, thread, rig->time };
	uint64_t second[] = { 0, 22, rig->generation, thread, rig->time, 0, 1 };
	bool is_first = random() % 2;
	uint64_t *words = is_first ? first : second;
	size_t size = is_first ? sizeof(first) : sizeof(second);

	memcpy(words,
	       &(struct perf_event_header){ PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, size }, 8);
	while (ring->control->data_head + size -
		       __atomic_load_n(&ring->control->data_tail, __ATOMIC_ACQUIRE) >
	       RING_SIZE)
		usleep(100);
	for (size_t i = 0; i < size / 8; i++, ring->control->data_head += 8)
		memcpy(ring->data + ring->control->data_head % RING_SIZE, &words[i], 8);
	rig->samples_made++;
}

static void make_mapping(struct rig *rig)
{
	rig->events[rig->event_count++] =
		(struct task_event){ TASK_MAPPING, PID, PID, rig->time,
				     .mapping = { 0x1000, 0x2000, ++rig->generation, PROT_EXEC,
						  .path = ANONYMOUS_NAME } };
}

static void take_event(void *context, const struct task_event *event)
{
	struct rig *rig = context;

	processes_insert(&rig->processes, processes_get(&rig->processes, event->pid),
			 &(struct region){ event->mapping });
	if (rig->writer)
		writer_add_task_event(rig->writer, event);
}

static void take_sample(void *context, const struct sample *sample)
{
	struct rig *rig = context;
	const struct process *process = processes_take_sample(&rig->processes, sample);
	const struct region *region =
		process ? address_space_find(&process->space, 0x1000, 0x1001) : nullptr;

	assert_int_equal(region ? region->mapping.offset : 0, sample->address);
	assert_int_equal(sample->event, sample->record->size > 40);
	rig->samples_met++;
	if (rig->readers)
		readers_take_sample(rig->readers, rig->merge.current, sample,
				    process ? &process->space : nullptr);
}

/* The cut falls among what has been made, and the rest stays for the next round. */
static void run_round(struct rig *rig, bool is_last)
{
	size_t taken = 0;

	for (int step = 0; step < STEPS / 2; step++) {
		rig->time++;
		(random() % 5 ? make_sample : make_mapping)(rig);
	}

	uint64_t cut = is_last ? rig->time + 1 : rig->time - random() % (STEPS / 2);

	merge_begin(&rig->merge);
	for (; taken < rig->event_count && rig->events[taken].time <= cut; taken++)
		merge_take(&rig->merge, &rig->events[taken]);
	rig->event_count -= taken;
	memmove(rig->events, rig->events + taken, rig->event_count * sizeof(*rig->events));
	merge_advance(&rig->merge, cut);
	readers_move(rig->readers, 0);
	writer_end_round(rig->writer);
}

static void record(struct rig *rig, const char *path, const struct thread_plan *plan)
{
	const uint64_t type =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct event both[] = {
		{ "first",
		  { .sample_type = type, .sample_id_all = true },
		  .ids = (uint64_t[]){ 11 },
		  1 },
		{ "second",
		  { .sample_type = type | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
		    .sample_id_all = true },
		  .ids = (uint64_t[]){ 22 },
		  1 },
	};
	const struct event_list events = { both, 2 };
	AUTO(codec_free) struct codec codec;
	struct stack_context stacks;

	codec_init(&codec, &events);
	stack_context_init(&stacks, &events, &codec);
	succeeds(writer_create(&(struct writer_settings){ .path = path,
							  .events = &events,
							  .argv = (char *[]){ "test", nullptr },
							  .level = 1,
							  .flush_size = 64 * KIB,
							  .backlog_limit = GIB,
							  .sample_streams = plan->count,
							  .codec = &codec },
			       &rig->writer));
	writer_publish(rig->writer);
	succeeds(readers_create(
		&(struct readers_settings){ plan, &stacks, rig->rings, RINGS, rig->writer },
		&rig->readers));
	rig->merge = (struct merge){ &codec, rig->rings, RINGS, { take_event, take_sample, rig } };
	for (int round = 1; round <= ROUNDS; round++)
		run_round(rig, round == ROUNDS);
	readers_destroy(TAKE_PTR(rig->readers));
	writer_finish(rig->writer);
	succeeds(writer_close(rig->writer));
	writer_destroy(TAKE_PTR(rig->writer));
	merge_free(&rig->merge);
	processes_free(&rig->processes);
}

static void check(const char *path, const struct thread_plan *plan)
{
	AUTO_FREE struct rig *rig = NEW(struct rig);
	AUTO_READER struct reader reader;

	for (int i = 0; i < RINGS; i++)
		rig->rings[i] = (struct ring){ .cpu = i,
					       .control = &rig->controls[i],
					       .data = rig->data[i],
					       .size = RING_SIZE };
	srandom(1);
	record(rig, path, plan);
	assert_int_equal(TAKE(rig->samples_met, 0), rig->samples_made);
	for (int i = 0; i < RINGS; i++) {
		assert_in_range(rig->controls[i].data_tail, 2 * RING_SIZE, UINT64_MAX);
		assert_int_equal(rig->controls[i].data_tail, rig->controls[i].data_head);
		buffer_free(&rig->rings[i].wrapped);
	}
	succeeds(reader_open(&reader, path));
	succeeds(replay(&reader, &(struct consumer){ take_event, take_sample, rig }));
	assert_int_equal(rig->samples_met, rig->samples_made);
	processes_free(&rig->processes);
}

TEST(in_the_event_loop)
{
	check("file", &(struct thread_plan){});
}

TEST(on_threads)
{
	struct thread_cpus threads[] = { { .reads.bits = { 1 } }, { .reads.bits = { 6 } } };

	check("directory", &(struct thread_plan){ threads, ARRAY_SIZE(threads) });
}

RUN_TESTS(cmocka_unit_test(in_the_event_loop), cmocka_unit_test(on_threads))
