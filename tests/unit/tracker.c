// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The tracker, the model and the resolver together. This file stands in for the clock, the output
 * and the agent: the linker takes its functions in place of the library's.
 */
#include "track/tracker.h"

#include "base/clock.h"
#include "model/id.h"
#include "unit.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define MOST 64

static struct world {
	uint64_t now;
	struct call *calls[MOST]; /* that the agent has not answered */
	size_t call_count;
	struct buffer asked, written; /* as text */
	bool output_is_full;
	uint64_t reported_lost;
	struct tracker tracker;
} world;

uint64_t clock_now(void)
{
	return world.now;
}

static void note(struct buffer *log, const char *verb, const char *path)
{
	AUTO_FREE char *text = format("%s %s;", verb, path);

	buffer_add(log, text, strlen(text));
}

struct error *client_create(const struct agent_settings *settings, struct client **client)
{
	return nullptr;
}
void client_destroy(struct client *client)
{
}
void client_poll(struct client *client)
{
}
void client_wait(const struct client *client, uint64_t deadline)
{
	fail();
}
void client_give_up(struct client *client)
{
	fail();
}
uint64_t client_deadline(const struct client *client)
{
	return NEVER;
}

void client_tell(struct client *client, const struct request *request)
{
	note(&world.asked, "release", request->path);
}

void client_call(struct client *client, struct call *call)
{
	note(&world.asked, call->request->operation == OP_KEEP ? "keep" : "identify",
	     call->request->path);
	world.calls[world.call_count++] = call;
}

bool writer_is_full(const struct writer *writer)
{
	return world.output_is_full;
}
void writer_refuse_samples(struct writer *writer, uint64_t until)
{
}
void writer_add_lost_mappings(struct writer *writer, uint64_t count)
{
	world.reported_lost += count;
}

void writer_add_task_event(struct writer *writer, const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;

	if (event->kind == TASK_MAPPING)
		note(&world.written, mapping->id.size ? id_text(&mapping->id).text : "-",
		     mapping->path);
}

#define EXPECT(log, text)                                                                          \
	({                                                                                         \
		buffer_add_zeros(&world.log, 1);                                                   \
		assert_string_equal((const char *)world.log.data, text);                           \
		world.log.size = 0;                                                                \
	})

/* The agent answers every open call alike, or with NULL, is silent. Its id is "ab". */
static void answer(const struct reply *reply)
{
	while (world.call_count) {
		struct call *call = world.calls[0];

		memmove(world.calls, world.calls + 1, --world.call_count * sizeof(void *));
		call->done(call, reply);
	}
	tracker_advance(&world.tracker, world.now);
}

static const struct reply *found(bool is_at_path)
{
	static union {
		struct reply reply;
		char room[sizeof(struct reply) + 1];
	} message;

	message.reply = (struct reply){ .outcome = OUTCOME_ID_FROM_LOADER,
					.id = id_from_bytes("\xab", 1),
					.was_found = true,
					.is_at_path = is_at_path };
	return &message.reply;
}

static void happen(enum task_event_kind kind, uint32_t pid, uint32_t parent)
{
	tracker_take(&world.tracker,
		     &(struct task_event){ kind, pid, pid, ++world.now, .parent_pid = parent,
					   .parent_tid = parent });
}

/* With no ctime, it is as side-band records tell it. */
static void map_at(uint64_t time, uint32_t pid, const char *path, uint64_t ctime)
{
	tracker_take(
		&world.tracker,
		&(struct task_event){
			TASK_MAPPING, pid, pid, time,
			.mapping = {
				0x1000, 0x2000, .prot = PROT_EXEC,
				.file = { .inode = 5, .device = 1, .ctime = ctime, .size = ctime },
				.has_file = true, .path = path } });
}

static void map(uint32_t pid, const char *path)
{
	map_at(++world.now, pid, path, 1);
}

static void sample(uint32_t pid)
{
	processes_take_sample(&world.tracker.processes,
			      &(struct sample){ ++world.now, .pid = pid });
}

static int set_up(void **state)
{
	struct resolver *resolver;

	world = (struct world){ .now = SECOND };
	succeeds(resolver_create(&(struct agent_settings){ .directories = { "store" } }, false,
				 &resolver));
	tracker_init(&world.tracker, nullptr, resolver, false);
	happen(TASK_EXEC, 1, 0);
	return 0;
}

static int tear_down(void **state)
{
	answer(found(false));
	assert_null(world.tracker.waiting);
	tracker_free(&world.tracker);
	resolver_destroy(world.tracker.resolver);
	buffer_free(&world.asked);
	buffer_free(&world.written);
	return 0;
}

TEST(a_mapping_waits_for_its_id_and_holds_back_the_round)
{
	map(1, "/a");
	EXPECT(written, "");
	assert_int_equal(tracker_oldest_waiting(&world.tracker), world.now);
	answer(found(false));
	map(1, "/a");
	EXPECT(written, "ab /a;ab /a;");
	EXPECT(asked, "identify /a;");
}

TEST(a_silent_agent_gives_no_id)
{
	map(1, "/a");
	answer(nullptr);
	EXPECT(written, "- /a;");
	assert_int_equal(world.tracker.totals.by_outcome[OUTCOME_NO_ANSWER], 1);
}

TEST(only_what_a_sampled_program_had_is_kept)
{
	map(1, "/before");
	happen(TASK_EXEC, 1, 0);
	map(1, "/sampled");
	sample(1);
	happen(TASK_EXEC, 1, 0);
	map(1, "/after");
	happen(TASK_EXIT, 1, 0);
	sample(1);
	assert_null(world.tracker.processes.table);
	EXPECT(asked, "identify /before;identify /sampled;identify /after;");
	answer(found(false));
	EXPECT(asked, "keep /sampled;");
	world.now += 60 * SECOND;
	resolver_tidy(world.tracker.resolver);
	EXPECT(asked, "release /before;release /after;");
}

TEST(a_child_has_what_its_parent_had_at_the_fork)
{
	map(1, "/inherited");
	happen(TASK_FORK, 2, 1);
	map(1, "/later");
	answer(found(false));
	world.asked.size = 0;
	sample(2);
	EXPECT(asked, "keep /inherited;");
}

static void run_often(bool is_at_path)
{
	for (uint32_t pid = 10; pid < 30; pid++) {
		map_at(++world.now, pid, "/a", 0);
		tracker_advance(&world.tracker, NEVER);
		answer(found(is_at_path));
	}
}

TEST(side_band_mappings_share_a_look_only_if_they_came_before_it)
{
	run_often(true);
	world.now += 10;
	world.asked.size = 0;
	map_at(world.now - 2, 2, "/a", 0);
	map_at(world.now - 1, 3, "/a", 0);
	EXPECT(asked, "");
	world.now = tracker_advance(&world.tracker, world.now);
	answer(found(true));
	EXPECT(asked, "identify /a;");
	map_at(++world.now, 3, "/a", 0);
	tracker_advance(&world.tracker, NEVER);
	EXPECT(asked, "identify /a;");
}

TEST(and_only_if_the_file_is_at_its_path)
{
	run_often(false);
	world.now += 10;
	world.asked.size = 0;
	map_at(world.now - 2, 2, "/a", 0);
	map_at(world.now - 1, 3, "/a", 0);
	EXPECT(asked, "identify /a;identify /a;");
}

TEST(what_a_full_output_refused_is_counted_and_written_later)
{
	world.output_is_full = true;
	map(1, "/a");
	answer(found(false));
	EXPECT(written, "");
	world.output_is_full = false;
	answer(nullptr);
	EXPECT(written, "ab /a;");
	assert_int_equal(world.reported_lost, 1);
}

#define IN_WORLD(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(IN_WORLD(a_mapping_waits_for_its_id_and_holds_back_the_round),
	  IN_WORLD(a_silent_agent_gives_no_id), IN_WORLD(only_what_a_sampled_program_had_is_kept),
	  IN_WORLD(a_child_has_what_its_parent_had_at_the_fork),
	  IN_WORLD(side_band_mappings_share_a_look_only_if_they_came_before_it),
	  IN_WORLD(and_only_if_the_file_is_at_its_path),
	  IN_WORLD(what_a_full_output_refused_is_counted_and_written_later))
