// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/jit.h"

#include <sys/mman.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/io.h"
#include "model/id.h"
#include "perfdata/features.h"

/* Readers hold all that comes while names are waited for. These are in plain bytes. */
#define BYTES_BETWEEN_QUESTIONS (64 * MIB)
#define BYTES_OF_PATIENCE (256 * MIB)
#define MOST_ADDRESSES 500000

/* One life of a process that has generated code, or was forked from one. */
struct jit_process {
	UT_hash_handle hh;
	struct jit_process *prev, *next; /* once it has ended */
	uint32_t pid;
	uint64_t token, forked, ended;
	struct jit_process *parent;
	size_t references;
	char comm[16];
	bool is_watched;
};

struct jit_call {
	struct call call;
	struct jit_call *prev, *next;
	struct jit *jit;
	struct jit_process *process;
	uint64_t oldest;
	bool is_last;
	struct request request; /* with its path */
};

static void release(struct jit *jit, struct jit_process *process)
{
	while (process && !--process->references) {
		union {
			struct request request;
			char room[sizeof(struct request) + 1];
		} forget = { .room = {} };

		forget.request.token = forget.request.jit = process->token;
		forget.request.operation = OP_FORGET_JIT;
		if (process->is_watched)
			client_tell(resolver_client(jit->resolver), &forget.request);
		free(TAKE(process, process->parent));
	}
}

void jit_free(struct jit *jit)
{
	struct jit_process *process, *following;

	HASH_ITER(hh, jit->processes, process, following) {
		HASH_DEL(jit->processes, process);
		release(jit, process);
	}
	while (jit->ended)
		release(jit, TAKE(jit->ended, jit->ended->next));
}

static struct jit_process *find(const struct jit *jit, uint32_t pid)
{
	struct jit_process *process;

	HASH_FIND(hh, jit->processes, &pid, sizeof(pid), process);
	return process;
}

static struct jit_process *get(struct jit *jit, uint32_t pid)
{
	struct jit_process *process = find(jit, pid);

	if (!process) {
		process = NEW(struct jit_process);
		*process = (struct jit_process){ .pid = pid,
						 .token = resolver_new_token(jit->resolver),
						 .references = 1 };
		HASH_ADD(hh, jit->processes, pid, sizeof(pid), process);
	}
	return process;
}

static void end_call(struct call *call, const struct reply *)
{
	struct jit_call *own = (struct jit_call *)call;

	DL_DELETE(own->jit->calls, own);
	close_fd(&own->request.fd);
	release(own->jit, own->process);
	free(own);
}

static struct jit_call *new_call(struct jit *jit, struct jit_process *process,
				 enum operation operation, const char *path)
{
	struct jit_call *call = must(calloc(1, sizeof(*call) + strlen(path) + 1));

	*call = (struct jit_call){ .call = { &call->request, end_call },
				   .jit = jit,
				   .process = process,
				   .oldest = NEVER,
				   .request = { resolver_new_token(jit->resolver), operation,
						.pid = process->pid, .jit = process->token,
						.fd = -1 } };
	strcpy(call->request.path, path);
	process->references++;
	process->is_watched = true;
	DL_APPEND(jit->calls, call);
	return call;
}

/* `dump` is the mapping of the process's jitdump, or NULL for its map. */
static void watch(struct jit *jit, struct jit_process *process, const struct mapping *dump,
		  uint64_t time)
{
	struct jit_call *call = new_call(jit, process, OP_WATCH_JIT, dump ? dump->path : "");

	call->request.time = clock_time_of_day(time);
	if (dump) {
		call->request.file = dump->file;
		call->request.mapped = (struct range){ dump->start, dump->end };
	}
	client_call(resolver_client(jit->resolver), &call->call);
}

static void take_mapping(struct jit *jit, const struct process *owner,
			 const struct mapping *mapping, uint64_t time)
{
	bool is_dump = is_jitdump(mapping);

	if (!owner || !(is_dump || (mapping->prot & PROT_EXEC && is_generated_code(mapping))))
		return;

	struct jit_process *process = get(jit, owner->pid);
	const struct thread *first = process_find_thread(owner, owner->pid);

	if (first)
		memcpy(process->comm, first->comm, sizeof(process->comm));
	if (is_dump || !process->is_watched)
		watch(jit, process, is_dump ? mapping : nullptr, time);
}

struct visit {
	struct jit *jit;
	const struct process *process;
};

static void take_region(void *context, const struct region *region)
{
	const struct visit *visit = context;

	take_mapping(visit->jit, visit->process, &region->mapping, TIME_BEFORE);
}

void jit_take_running(struct jit *jit, const struct processes *processes)
{
	for (const struct process *process = processes->table; process && jit->resolver;
	     process = process->hh.next) {
		if (process->space.has_generated_code)
			address_space_visit(&process->space, take_region,
					    &(struct visit){ jit, process });
	}
}

/* Its map is opened at once, as whoever started it may remove that. */
static void end_process(struct jit *jit, struct jit_process *process, uint64_t time)
{
	watch(jit, process, nullptr, process->forked ?: time);
	HASH_DEL(jit->processes, process);
	process->ended = time;
	DL_APPEND(jit->ended, process);
}

void jit_take_event(struct jit *jit, const struct processes *processes,
		    const struct task_event *event)
{
	bool may_generate = event->kind == TASK_MAPPING && !event->mapping.id.size;

	if (!jit->resolver || (!may_generate && !jit->processes))
		return;

	const struct process *owner = processes_find(processes, event->pid);
	struct jit_process *process = event->kind == TASK_MAPPING ? nullptr : find(jit, event->pid);
	bool is_fork = event->kind == TASK_FORK && event->pid == event->tid;
	struct jit_process *parent = is_fork ? find(jit, event->parent_pid) : nullptr;

	if (event->kind == TASK_MAPPING)
		take_mapping(jit, owner, &event->mapping, event->time);
	else if (process && (is_fork || !owner))
		end_process(jit, process, event->time);
	else if (process && event->kind == TASK_EXEC)
		release(jit, TAKE_PTR(process->parent));
	if (parent && parent != process) {
		process = get(jit, event->pid);
		process->parent = parent;
		process->forked = event->time;
		memcpy(process->comm, parent->comm, sizeof(process->comm));
		parent->references++;
	}
}

static void write_placements(struct jit *jit, uint32_t pid, const struct build_id *id,
			     const struct jit_placement *placements, size_t count)
{
	AUTO_FREE char *path = jit_image_path(pid, id);

	writer_add_note(jit->writer, NOTE_LATE_MAPPINGS, "yes");
	for (const struct jit_placement *at = placements; at < placements + count; at++)
		writer_add_task_event(
			jit->writer,
			&(struct task_event){ TASK_MAPPING, pid, pid, at->time,
					      .mapping = { at->start, at->end, at->offset,
							   PROT_READ | PROT_EXEC, MAP_PRIVATE,
							   .id = *id, .has_file = true,
							   .path = path } });
}

/* Where no address has a name, the names may still come. */
static void take_addresses(struct jit_call *call, const struct jit_address *addresses, size_t count)
{
	struct jit *jit = call->jit;
	uint64_t leaves = 0, named_leaves = 0, bytes = writer_totals(jit->writer).plain_bytes;
	bool waits = !call->is_last &&
		     (jit->is_patient || bytes < jit->waiting_since_bytes + BYTES_OF_PATIENCE);

	for (size_t i = 0; i < count; i++) {
		leaves += addresses[i].leaves;
		named_leaves += addresses[i].is_named ? addresses[i].leaves : 0;
		waits &= !addresses[i].is_named;
	}
	for (size_t i = 0; waits && i < count; i++)
		jit_samples_put(jit->samples, call->process->pid, &addresses[i]);
	if (waits)
		return;
	jit->leaves += leaves;
	jit->named_leaves += named_leaves;
	if (leaves - named_leaves > jit->most_unnamed) {
		jit->most_unnamed = leaves - named_leaves;
		memcpy(jit->unnamed_program, call->process->comm, sizeof(jit->unnamed_program));
	}
}

static void take_names(struct call *answered, const struct reply *reply)
{
	struct jit_call *call = (struct jit_call *)answered;
	AUTO_FREE char *map = format("/tmp/perf-%u.map", call->process->pid);
	AUTO_BUFFER struct buffer file = {};

	if (!lseek(call->request.fd, 0, SEEK_SET) && !read_descriptor(call->request.fd, &file)) {
		const struct jit_question *question = (const void *)file.data;
		const struct jit_address *addresses = (const void *)(question + 1);
		const struct jit_placement *placements =
			(const void *)(addresses + question->address_count);

		take_addresses(call, addresses, question->address_count);
		call->jit->has_unstored |=
			!reply ||
			(!reply->id.size && (const uint8_t *)placements < file.data + file.size);
		if (reply && reply->id.size)
			write_placements(call->jit, call->process->pid, &reply->id, placements,
					 (file.data + file.size - (const uint8_t *)placements) /
						 sizeof(*placements));
	}
	if (reply)
		resolver_note_omissions(call->jit->resolver, map, reply->omitted);
	end_call(answered, reply);
}

static void ask(struct jit *jit, struct jit_process *process, bool is_last)
{
	struct jit_question question = {};
	size_t count = 0;
	AUTO_FREE struct jit_address *addresses =
		jit_samples_take(jit->samples, process->pid, &count);
	AUTO_CLOSE int fd = count ? memfd_create("bidrec-jit", MFD_CLOEXEC) : -1;
	uint64_t until = NEVER;

	question.address_count = count;
	for (const struct jit_process *at = process; at && question.source_count < MAX_JIT_SOURCES;
	     at = at->parent)
		question.sources[question.source_count++] =
			(struct jit_source){ at->token, TAKE(until, at->forked), at->pid };
	if (!count || write_all(fd, &question, sizeof(question)) ||
	    write_all(fd, addresses, count * sizeof(*addresses)))
		return;

	struct jit_call *call = new_call(jit, process, OP_NAME_JIT, "");

	for (size_t i = 0; i < count; i++)
		call->oldest = MIN(call->oldest, addresses[i].first);
	call->call.done = take_names;
	call->is_last = is_last;
	call->request.fd = TAKE_FD(fd);
	client_call(resolver_client(jit->resolver), &call->call);
}

static void ask_for_ended(struct jit *jit, uint64_t before)
{
	while (jit->ended && jit->ended->ended < before) {
		struct jit_process *process = jit->ended;

		DL_DELETE(jit->ended, process);
		ask(jit, process, true);
		release(jit, process);
	}
}

static void ask_for_living(struct jit *jit, bool is_last)
{
	AUTO_PIDS struct pids pids = {};

	jit_samples_survey(jit->samples, &pids);
	for (size_t i = 0; i < pids.count; i++)
		ask(jit, get(jit, pids.values[i]), is_last);
	jit->asked_at_bytes = writer_totals(jit->writer).plain_bytes;
}

void jit_advance(struct jit *jit, uint64_t added_until)
{
	uint64_t bytes = writer_totals(jit->writer).plain_bytes;

	ask_for_ended(jit, added_until);
	if (!jit->samples->count && !jit->calls)
		jit->asked_at_bytes = jit->waiting_since_bytes = bytes;
	if (bytes >= jit->asked_at_bytes + BYTES_BETWEEN_QUESTIONS ||
	    (jit->samples->count >= MOST_ADDRESSES && !jit->calls))
		ask_for_living(jit, jit->samples->count >= MOST_ADDRESSES);
}

void jit_ask_all(struct jit *jit)
{
	ask_for_ended(jit, NEVER);
	ask_for_living(jit, true);
	for (struct jit_call *call = jit->calls; call; call = call->next)
		call->is_last = true;
}

uint64_t jit_oldest_waiting(struct jit *jit)
{
	AUTO_PIDS struct pids pids = {};
	uint64_t oldest = jit_samples_survey(jit->samples, &pids);

	for (const struct jit_call *call = jit->calls; call; call = call->next)
		oldest = MIN(oldest, call->oldest);
	return jit->is_stored && oldest != NEVER ? oldest - 1 : NEVER;
}
