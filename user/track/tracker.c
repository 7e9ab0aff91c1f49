// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "track/tracker.h"

#include <string.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/text.h"

/* Past this, the recorder waits for the agent rather than grow. */
#define MAX_WAITING 65536

/* Writable memory may be mapped first and filled after, so a comparison is tried again. */
#define FIRST_RETRY (2 * MILLISECOND)
#define LAST_RETRY (512 * MILLISECOND)

/* A mapping whose id, or whose comparison with a binary's text, is not yet known. */
struct waiting {
	struct waiting *prev, *next;
	struct task_event event;
	uint64_t stamp;
	struct binary *binary;
	bool written, comparing;
	struct origin origins[MAX_ORIGINS];
	size_t next_origin;
	struct text_check check;
	uint64_t retry_at, retry_after;
	char path[];
};

void tracker_init(struct tracker *tracker, struct writer *writer, struct resolver *resolver,
		  bool data_mappings)
{
	*tracker = (struct tracker){
		.writer = writer,
		.resolver = resolver,
		.data_mappings = data_mappings,
	};
}

void tracker_free(struct tracker *tracker)
{
	processes_free(&tracker->processes);
}

static void write_event(struct tracker *tracker, const struct task_event *event)
{
	if (writer_is_full(tracker->writer)) {
		writer_refuse_samples(tracker->writer, NEVER);
		tracker->unwritten++;
		tracker->totals.lost++;
	} else {
		writer_add_task_event(tracker->writer, event);
	}
}

/* Readers would take their symbols from whatever file is at the path. */
static void write_marked(struct tracker *tracker, struct task_event event,
			 const struct binary *binary)
{
	bool needs_mark = !event.mapping.not_elf && !text_ends_with(binary->path, DELETED_SUFFIX);
	AUTO_FREE char *marked = needs_mark ? format("%s" DELETED_SUFFIX, binary->path) : nullptr;

	event.mapping.path = marked ?: binary->path;
	write_event(tracker, &event);
}

/* Returns whether a reader can use the mapping, and so it was written. */
static bool write_mapping(struct tracker *tracker, struct task_event event,
			  const struct binary *binary)
{
	bool has_ids = tracker->resolver && !tracker->hides_ids;
	bool holds_no_elf = !binary || binary->outcome == OUTCOME_NOT_ELF;

	if (has_ids && holds_no_elf && !(event.mapping.prot & PROT_EXEC))
		return false;
	if (binary && has_ids) {
		event.mapping.id = binary->id;
		event.mapping.offset -= binary->base;
	}
	if (!has_ids)
		event.mapping.id = (struct build_id){};
	if (binary && has_ids && binary->path_misleads)
		write_marked(tracker, event, binary);
	else
		write_event(tracker, &event);
	return true;
}

static void write_new_mapping(struct tracker *tracker, struct task_event event, uint64_t stamp,
			      const struct binary *binary, enum outcome outcome)
{
	const struct mapping *mapping = &event.mapping;

	event.time = stamp;
	if (!write_mapping(tracker, event, binary) || mapping->is_function)
		return;
	tracker->totals.mappings++;
	if (!(mapping->prot & PROT_EXEC))
		return;
	if (tracker->hides_ids)
		outcome = OUTCOME_NOT_ELF;
	/* The loader may have looked for an ELF file inside one that BPF saw is none. */
	tracker->totals.by_outcome[mapping->not_elf && outcome > OUTCOME_NO_NOTE ? OUTCOME_NOT_ELF
										 : outcome]++;
}

static enum outcome outcome_of(const struct binary *binary)
{
	return binary ? binary->outcome : OUTCOME_NOT_ELF;
}

bool tracker_wants(const struct tracker *tracker, const struct mapping *mapping)
{
	return mapping->start < mapping->end &&
	       (mapping->prot & PROT_EXEC ||
		(tracker->data_mappings && mapping->has_file && mapping->prot & PROT_READ));
}

void tracker_add_mapping(struct tracker *tracker, const struct task_event *event, uint64_t stamp,
			 const struct origin origins[MAX_ORIGINS])
{
	const struct mapping *mapping = &event->mapping;
	struct binary *binary = tracker->resolver ? resolver_get(tracker->resolver, event,
								 mapping->prot & PROT_EXEC)
						  : nullptr;
	bool may_be_copy = origins[0].binary || origins[1].binary;

	processes_insert(&tracker->processes, processes_get(&tracker->processes, event->pid),
			 &(struct region){ *mapping, stamp, binary, origins[0] });
	if (outcome_of(binary) != OUTCOME_PENDING && !may_be_copy) {
		write_new_mapping(tracker, *event, stamp, binary, outcome_of(binary));
		binary_unref(binary);
		return;
	}

	struct waiting *waiting = must(calloc(1, sizeof(*waiting) + strlen(mapping->path) + 1));

	waiting->event = *event;
	waiting->event.mapping.path = strcpy(waiting->path, mapping->path);
	waiting->stamp = stamp;
	waiting->binary = binary;
	waiting->retry_after = FIRST_RETRY;
	memcpy(waiting->origins, origins, sizeof(waiting->origins));
	DL_APPEND(tracker->waiting, waiting);
	tracker->some_have_ids |= outcome_of(binary) != OUTCOME_PENDING;
	if (++tracker->waiting_count >= MAX_WAITING)
		tracker_settle(tracker, NEVER);
}

/* The binary whose text was where a mapping with no id now is. */
static struct origin find_origin(const struct tracker *tracker, const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	const struct process *process = processes_find(&tracker->processes, event->pid);
	const struct region *under;

	if (!process || mapping->id.size || !(mapping->prot & PROT_EXEC) || *mapping->path == '[')
		return (struct origin){};
	for (uint64_t at = mapping->start;
	     (under = address_space_find(&process->space, at, mapping->end));
	     at = under->mapping.end) {
		const struct mapping *old = &under->mapping;

		if (old->has_file && old->prot & PROT_EXEC &&
		    old->file.inode != mapping->file.inode &&
		    (binary_is_elf(under->binary) || outcome_of(under->binary) == OUTCOME_PENDING))
			return (struct origin){ binary_ref(under->binary),
						{ old->start, old->end, old->offset } };
		if (under->origin.binary && !binary_is_elf(under->binary))
			return (struct origin){ binary_ref(under->origin.binary),
						under->origin.loaded };
	}
	return (struct origin){};
}

void tracker_take(void *context, const struct task_event *event)
{
	struct tracker *tracker = context;

	if (event->kind != TASK_MAPPING) {
		processes_apply(&tracker->processes, event);
		write_event(tracker, event);
	} else if (tracker_wants(tracker, &event->mapping)) {
		tracker_add_mapping(tracker, event, event->time,
				    (struct origin[MAX_ORIGINS]){ find_origin(tracker, event) });
	}
}

void tracker_blank(struct tracker *tracker, uint32_t pid, uint64_t start, uint64_t end,
		   uint64_t time)
{
	const struct task_event event = {
		.kind = TASK_MAPPING,
		.pid = pid,
		.tid = pid,
		.time = time,
		.mapping = { start, end, .prot = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
			     .path = LOST_NAME },
	};

	processes_insert(&tracker->processes, processes_get(&tracker->processes, pid),
			 &(struct region){ event.mapping, time });
	write_event(tracker, &event);
}

/* The region that a waiting mapping made, unless another has replaced it since. */
static struct region *region_of(struct tracker *tracker, const struct waiting *waiting,
				struct process **process)
{
	const struct mapping *mapping = &waiting->event.mapping;

	*process = processes_find(&tracker->processes, waiting->event.pid);

	struct region *region =
		*process ? address_space_find(&(*process)->space, mapping->start, mapping->end)
			 : nullptr;

	return region && region->time == waiting->stamp ? region : nullptr;
}

static void attribute(struct tracker *tracker, const struct waiting *waiting, struct binary *binary)
{
	const struct range *text = &waiting->check.matched;
	uint64_t stamp = waiting->stamp + (waiting->stamp != TIME_BEFORE);
	struct task_event event = waiting->event;
	struct process *process;

	event.mapping = (struct mapping){
		text->start,	    text->end,		 text->offset + binary->base,
		event.mapping.prot, MAP_PRIVATE,	 binary->file,
		.has_file = true,   .path = binary->path
	};
	write_new_mapping(tracker, event, stamp, binary,
			  binary->id.size ? OUTCOME_ID_FROM_MOVED_TEXT : binary->outcome);
	if (region_of(tracker, waiting, &process))
		processes_insert(&tracker->processes, process,
				 &(struct region){ event.mapping, stamp, binary });
	else
		binary_keep(binary);
}

/* Returns whether all the origins have been tried, or one has matched. */
static bool compare_origins(struct tracker *tracker, struct waiting *waiting)
{
	struct process *process;

	/* Memory that has been replaced since can no longer tell. */
	if (!waiting->comparing && !region_of(tracker, waiting, &process))
		return true;
	for (; waiting->next_origin < MAX_ORIGINS; waiting->next_origin++) {
		const struct origin *origin = &waiting->origins[waiting->next_origin];

		if (outcome_of(origin->binary) == OUTCOME_PENDING)
			return false;
		if (!binary_is_elf(origin->binary))
			continue;
		if (!waiting->comparing)
			binary_compare(origin->binary, &origin->loaded, &waiting->event,
				       &waiting->check);
		waiting->comparing = waiting->check.pending;
		if (waiting->comparing)
			return false;
		if (waiting->check.matched.end) {
			attribute(tracker, waiting, origin->binary);
			break;
		}
	}
	return true;
}

/* Returns whether the mapping is done with. */
static bool advance(struct tracker *tracker, struct waiting *waiting, uint64_t now)
{
	struct process *process;

	if (outcome_of(waiting->binary) == OUTCOME_PENDING || now < waiting->retry_at)
		return false;
	if (!TAKE(waiting->written, true))
		write_new_mapping(tracker, waiting->event, waiting->stamp, waiting->binary,
				  outcome_of(waiting->binary));
	if (!binary_is_elf(waiting->binary) && !compare_origins(tracker, waiting))
		return false;

	struct region *region = region_of(tracker, waiting, &process);

	if (region && region->origin.binary && !waiting->check.matched.end &&
	    !binary_is_elf(waiting->binary) && waiting->event.mapping.prot & PROT_WRITE &&
	    waiting->stamp == waiting->event.time && waiting->stamp != TIME_BEFORE &&
	    waiting->retry_after <= LAST_RETRY && now != NEVER) {
		waiting->retry_at = now + waiting->retry_after;
		waiting->retry_after *= 2;
		waiting->next_origin = 0;
		return false;
	}
	if (region)
		binary_unref(TAKE_PTR(region->origin.binary));
	return true;
}

/* With `now` at NEVER, nothing waits for a retry. */
static uint64_t advance_all(struct tracker *tracker, uint64_t drained, uint64_t now)
{
	struct waiting *waiting, *following;
	uint64_t due = resolver_advance(tracker->resolver, drained);
	uint64_t before = TAKE(tracker->conclusions, resolver_conclusions(tracker->resolver));

	if (!TAKE(tracker->some_have_ids, false) && before == tracker->conclusions)
		return due;
	DL_FOREACH_SAFE(tracker->waiting, waiting, following) {
		if (!advance(tracker, waiting, now)) {
			tracker->some_have_ids |= outcome_of(waiting->binary) != OUTCOME_PENDING;
			due = waiting->retry_at > now ? MIN(due, waiting->retry_at) : due;
			continue;
		}
		DL_DELETE(tracker->waiting, waiting);
		tracker->waiting_count--;
		binary_unref(waiting->binary);
		for (size_t i = 0; i < MAX_ORIGINS; i++)
			binary_unref(waiting->origins[i].binary);
		free(waiting);
	}
	return MIN(due, client_deadline(resolver_client(tracker->resolver)));
}

uint64_t tracker_advance(struct tracker *tracker, uint64_t drained)
{
	if (tracker->unwritten && !writer_is_full(tracker->writer)) {
		writer_add_lost_mappings(tracker->writer, TAKE(tracker->unwritten, 0));
		writer_refuse_samples(tracker->writer, drained);
		tracker_replay(tracker, drained);
	}
	return tracker->resolver ? advance_all(tracker, drained, clock_now()) : NEVER;
}

bool tracker_settle(struct tracker *tracker, uint64_t deadline)
{
	while (tracker->waiting) {
		uint64_t due = advance_all(tracker, NEVER, NEVER);

		if (tracker->waiting && clock_now() >= deadline)
			return false;
		if (tracker->waiting)
			client_wait(resolver_client(tracker->resolver), MIN(due, deadline));
	}
	return true;
}

uint64_t tracker_oldest_waiting(const struct tracker *tracker)
{
	uint64_t oldest = NEVER;

	for (const struct waiting *waiting = tracker->waiting; waiting; waiting = waiting->next)
		oldest = MIN(oldest, waiting->stamp);
	return oldest;
}

struct replay {
	struct tracker *tracker;
	struct task_event event;
};

static void replay_region(void *context, const struct region *region)
{
	struct replay *replay = context;

	replay->event.mapping = region->mapping;
	if (outcome_of(region->binary) != OUTCOME_PENDING)
		write_mapping(replay->tracker, replay->event, region->binary);
}

void tracker_replay(struct tracker *tracker, uint64_t time)
{
	for (const struct process *process = tracker->processes.table; process;
	     process = process->hh.next) {
		bool is_kernel = process->pid == KERNEL_PID;
		struct replay replay = {
			tracker, { TASK_MAPPING, process->pid, is_kernel ? 0 : process->pid, time }
		};

		for (const struct thread *thread = process->threads; thread;
		     thread = thread->hh.next) {
			struct task_event name = { TASK_RENAME, process->pid, thread->tid, time };

			memcpy(name.comm, thread->comm, sizeof(name.comm));
			write_event(tracker, &name);
		}
		if (!is_kernel || time == TIME_BEFORE)
			address_space_visit(&process->space, replay_region, &replay);
	}
}
