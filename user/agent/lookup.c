// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/lookup.h"

#include <fcntl.h>
#include <stddef.h>
#include <string.h>

#include "base/clock.h"
#include "model/id.h"

/*
 * A side-band record does not say which version of a file it means, and a process that has ended
 * can no longer lead to it. So each process gets its own look at a file, until that has been at its
 * path this often. From then on, one look serves all that map it within this time.
 */
#define FINDINGS_TO_SHARE 8
#define SHARING_TIME (250 * MILLISECOND)

static bool fills(const struct lookups *all, enum store_role role)
{
	return agent_fills(&all->settings, role);
}

static bool fills_any(const struct lookups *all)
{
	return fills(all, STORE_CACHE) || fills(all, STORE_BUNDLE);
}

static struct popular *popular_of(struct lookups *all, uint64_t hash)
{
	return &all->popular[hash % ARRAY_SIZE(all->popular)];
}

bool lookups_are_shared(struct lookups *all, uint64_t file_hash)
{
	const struct popular *popular = popular_of(all, file_hash);

	return popular->hash == file_hash && popular->findings >= FINDINGS_TO_SHARE;
}

static void count_finding(const struct lookup *lookup, bool is_at_path)
{
	struct popular *popular = popular_of(lookup->all, lookup->file_hash);

	if (popular->hash != lookup->file_hash || !is_at_path)
		*popular = (struct popular){ .hash = lookup->file_hash };
	popular->findings += is_at_path;
}

static struct lookup *lookup_of(struct binary *binary)
{
	return (struct lookup *)((char *)binary - offsetof(struct lookup, binary));
}

static void release(struct lookup *lookup)
{
	binary_unref(&lookup->binary);
}

/* The call has a reference to the binary. */
static void ask(struct lookup *lookup, enum operation operation,
		void (*done)(struct call *, const struct reply *))
{
	lookup->request->operation = operation;
	lookup->request->id = lookup->binary.id;
	lookup->call = (struct call){ .request = lookup->request, .done = done };
	binary_ref(&lookup->binary);
	client_call(lookup->all->client, &lookup->call);
}

static void destroy(struct binary *binary)
{
	AUTO_FREE struct lookup *lookup = lookup_of(binary);

	lookup->request->operation = OP_RELEASE;
	if (lookup->staged)
		client_tell(lookup->all->client, lookup->request);
	free(lookup->request);
}

static void note_omissions(const struct lookup *lookup, enum store_role role,
			   struct entry_omissions omitted, const char *debug_path)
{
	struct omissions *omissions = &lookup->all->omissions[role];
	uint64_t key = lookup->binary.id.size
			       ? hash_bytes(0, &lookup->binary.id, sizeof(lookup->binary.id))
			       : hash_bytes(0, lookup->binary.path, strlen(lookup->binary.path));

	if (!fills(lookup->all, role))
		return;
	omissions_note(omissions, key, lookup->binary.path, true, omitted.binary);
	omissions_note(omissions, ~key, *debug_path ? debug_path : lookup->binary.path, false,
		       omitted.debug);
}

static void take_kept(struct call *call, const struct reply *reply)
{
	struct lookup *lookup = (struct lookup *)call;

	for (int role = 0; role < STORE_ROLES; role++)
		note_omissions(lookup, role,
			       reply ? reply->omitted[role]
				     : (struct entry_omissions){ .binary = OMITTED_NO_ANSWER },
			       reply ? reply->debug_path : "");
	if (reply && reply->is_stripped && lookup->all->stripped.count < MAX_NAMED_OMISSIONS)
		intern_text(&lookup->all->stripped, lookup->binary.path);
	release(lookup);
}

static int why_without_id(const struct lookup *lookup, enum store_role role)
{
	if (lookup->binary.outcome == OUTCOME_DENIED)
		return OMITTED_DENIED;
	if (lookup->binary.outcome == OUTCOME_NO_ANSWER)
		return OMITTED_NO_ANSWER;
	return lookup->omitted[role] ?: OMITTED_UNREADABLE;
}

/* Notes that it is about to be, if it is not. */
static bool is_kept_already(const struct lookup *lookup)
{
	struct popular *popular = popular_of(lookup->all, lookup->file_hash);

	if (!lookup->file_hash || popular->hash != lookup->file_hash || !lookup->binary.id.size)
		return false;

	struct build_id before = TAKE(popular->kept, lookup->binary.id);

	return id_equal(&before, &lookup->binary.id);
}

static void keep(struct binary *binary)
{
	struct lookup *lookup = lookup_of(binary);

	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the binary is inside a lookup */
	if (lookup->kept)
		return;
	lookup->wanted = true;
	if (lookup->binary.outcome == OUTCOME_PENDING)
		return;
	lookup->kept = true;
	if (!lookup->runs || !fills_any(lookup->all) || is_kept_already(lookup))
		return;
	if (lookup->binary.id.size) {
		lookup->staged = false;
		ask(lookup, OP_KEEP, take_kept);
	} else if (lookup->binary.outcome != OUTCOME_NOT_ELF && !lookup->not_elf) {
		for (int role = 0; role < STORE_ROLES; role++)
			note_omissions(lookup, role,
				       (struct entry_omissions){ why_without_id(lookup, role) },
				       "");
	}
}

/* Gives up the reference of the call that asked. */
static void conclude(struct lookup *lookup, enum outcome outcome)
{
	lookup->binary.outcome = outcome;
	if (!lookup->binary.cfi_key)
		lookup->binary.cfi_key =
			binary_is_elf(&lookup->binary) || outcome == OUTCOME_NOT_ELF
				? lookup->request->cfi_key ?: NO_CFI
				: NO_CFI;
	lookup->all->conclusions++;
	if (lookup->wanted)
		keep(&lookup->binary);
	release(lookup);
}

static void take_identity(struct call *call, const struct reply *reply)
{
	struct lookup *lookup = (struct lookup *)call;
	struct request *request = lookup->request;

	if (reply && reply->is_early) {
		lookup->binary.cfi_key = reply->cfi_key;
		return;
	}
	if (!reply && request->own_id.size && !TAKE(request->unreachable, true)) {
		/* The stores can still be asked whether they contradict what BPF saw. */
		ask(lookup, OP_IDENTIFY, take_identity);
		release(lookup);
		return;
	}
	if (!reply) {
		conclude(lookup, lookup->binary.id.size ? OUTCOME_ID_FROM_BPF : OUTCOME_NO_ANSWER);
		return;
	}
	lookup->binary.id = reply->id;
	if (reply->base)
		lookup->binary.base = reply->base;
	request->cfi_key = reply->cfi_key;
	lookup->binary.path_misleads = reply->path_misleads;
	lookup->was_found = reply->was_found;
	if (lookup->file_hash)
		count_finding(lookup, reply->is_at_path);
	lookup->staged = request->stage && lookup->binary.id.size;
	request->own_id = reply->base ? request->own_id : reply->own_id;
	request->sketch = reply->sketch.head ? reply->sketch : request->sketch;
	for (int role = 0; role < STORE_ROLES; role++)
		lookup->omitted[role] = reply->omitted[role].binary;
	if (!reply->if_not_mapped_again) {
		conclude(lookup, reply->outcome);
		return;
	}
	lookup->answered = clock_now();
	lookup->unconfirmed_outcome = reply->outcome;
	lookup->next = TAKE(lookup->all->unconfirmed, lookup);
}

static void confirm(struct lookup *lookup)
{
	if (lookup->mapped_again) {
		lookup->binary.id = (struct build_id){};
		lookup->binary.path_misleads = true;
	}
	conclude(lookup, lookup->mapped_again ? OUTCOME_CHANGED : lookup->unconfirmed_outcome);
}

/* Returns when the next is due, or NEVER. */
static uint64_t ask_delayed(struct lookups *all, uint64_t drained)
{
	uint64_t due = NEVER;

	for (struct lookup **at = &all->delayed; *at;) {
		struct lookup *lookup = *at;

		if (lookup->first_mapped + SHARING_TIME > drained) {
			due = MIN(due, lookup->first_mapped + SHARING_TIME);
			at = &lookup->next;
			continue;
		}
		*at = lookup->next;
		lookup->asked = clock_now();
		ask(lookup, OP_IDENTIFY, take_identity);
		release(lookup);
	}
	return due;
}

uint64_t lookups_advance(struct lookups *all, uint64_t drained)
{
	uint64_t due = ask_delayed(all, drained);

	client_poll(all->client);
	for (struct lookup **at = &all->unconfirmed; *at;) {
		if ((*at)->answered <= drained)
			confirm(TAKE(*at, (*at)->next));
		else
			at = &(*at)->next;
	}
	return all->unconfirmed ? 0 : MIN(due, client_deadline(all->client));
}

struct lookup *lookup_create(struct lookups *all, enum subject subject,
			     const struct task_event *event, bool runs, size_t key_size)
{
	const struct mapping *mapping = &event->mapping;
	struct lookup *lookup = must(calloc(1, sizeof(*lookup) + key_size));
	struct request *request = must(calloc(1, sizeof(*request) + strlen(mapping->path) + 1));

	request->token = ++all->last_token;
	request->subject = subject;
	request->pid = event->pid;
	request->tid = event->tid;
	request->time = clock_time_of_day(event->time);
	request->mapped = (struct range){ mapping->start, mapping->end, mapping->offset };
	request->file = mapping->file;
	request->sketch = mapping->sketch;
	request->own_id = mapping->id;
	request->executable = mapping->prot & PROT_EXEC;
	request->shared = mapping->flags & MAP_SHARED;
	request->may_be_idle = all->whole_machine && event->time == TIME_BEFORE;
	request->stage = runs && fills_any(all) && !request->may_be_idle;
	request->unwinds = runs && all->settings.unwinds;
	lookup->runs = runs;
	lookup->not_elf = mapping->not_elf;
	lookup->binary = (struct binary){ .references = 1,
					  .destroy = destroy,
					  .keep = keep,
					  .id = mapping->id,
					  .file = mapping->file,
					  .path = strcpy(request->path, mapping->path) };
	lookup->all = all;
	lookup->request = request;
	lookup->created = lookup->asked = clock_now();
	lookup->first_mapped = event->time;
	return lookup;
}

void lookup_start(struct lookup *lookup, bool delays)
{
	struct request *request = lookup->request;
	/* A module is not opened until the kernel is sampled: nothing deletes it meanwhile. */
	bool is_users_file = (request->subject == SUBJECT_FILE && request->pid != KERNEL_PID) ||
			     request->subject == SUBJECT_OTHER_VDSO;

	lookup->binary.outcome = is_users_file ? OUTCOME_PENDING : OUTCOME_ID_FROM_SYSTEM;
	if (!is_users_file)
		lookup->binary.cfi_key = hash_bytes(0, &request->own_id, sizeof(request->own_id));
	if (is_users_file && delays) {
		request->stage = false;
		lookup->asked = NEVER;
		binary_ref(&lookup->binary);
		lookup->next = TAKE(lookup->all->delayed, lookup);
	} else if (is_users_file) {
		ask(lookup, OP_IDENTIFY, take_identity);
	}
}

static void take_match(struct call *call, const struct reply *reply)
{
	struct text_check *check = (struct text_check *)call;

	free((struct request *)call->request);
	check->pending = false;
	if (reply)
		check->matched = reply->matched;
}

/* For a question that can be open beside the lookup's own. */
static struct request *copy_request(const struct lookup *lookup, enum operation operation)
{
	size_t size = sizeof(struct request) + strlen(lookup->binary.path) + 1;
	struct request *request = memcpy(must(malloc(size)), lookup->request, size);

	request->token = ++lookup->all->last_token;
	request->operation = operation;
	return request;
}

void binary_compare(struct binary *binary, const struct range *loaded,
		    const struct task_event *event, struct text_check *check)
{
	const struct lookup *lookup = lookup_of(binary);
	struct request *request = copy_request(lookup, OP_COMPARE);

	request->pid = event->pid;
	request->tid = event->tid;
	request->mapped = *loaded;
	request->executable = false;
	request->memory = (struct range){ event->mapping.start, event->mapping.end };
	*check = (struct text_check){ .call = { request, take_match }, .pending = true };
	client_call(lookup->all->client, &check->call);
}

static void take_cfi(struct call *call, const struct reply *reply)
{
	struct cfi_fetch *fetch = (struct cfi_fetch *)call;

	free((struct request *)call->request);
	fetch->fd = reply ? fcntl(reply->fd, F_DUPFD_CLOEXEC, 0) : -1;
	fetch->pending = false;
}

void binary_fetch_cfi(struct binary *binary, struct cfi_fetch *fetch)
{
	const struct lookup *lookup = lookup_of(binary);
	struct request *request = copy_request(lookup, OP_CFI);

	request->id = binary->id;
	request->cfi_key = binary->cfi_key;
	*fetch = (struct cfi_fetch){ .call = { request, take_cfi }, .pending = true, .fd = -1 };
	client_call(lookup->all->client, &fetch->call);
}
