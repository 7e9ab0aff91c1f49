// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/resolver.h"

#include <stddef.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "elf/vdso.h"
#include "model/id.h"

/* Longer than BPF waits before it announces a file again. */
#define IDLE_TIME (2 * SECOND)

/* How long BPF's id for a file that was not found is used without another look. */
#define RETRY_TIME (100 * MILLISECOND)

/* A binary, and the resolver's questions about it. */
struct lookup {
	struct call call;
	struct binary binary;
	UT_hash_handle hh;
	struct lookup *next; /* among those that are unconfirmed or delayed */
	struct resolver *resolver;
	struct request *request;
	uint64_t first_mapped, created, asked, answered, last_used;
	uint64_t file_hash; /* 0 if the source knew its version */
	enum outcome unconfirmed_outcome;
	int omitted[STORE_ROLES]; /* why an id could not be derived */
	bool runs, not_elf, was_found, mapped_again, staged, wanted, kept;
	uint8_t key[];
};

/*
 * A side-band record does not say which version of a file it means, and a process that has ended
 * can no longer lead to it. So each process gets its own look at a file, until that has been at its
 * path this often. From then on, one look serves all that map it within this time.
 */
#define FINDINGS_TO_SHARE 8
#define SHARING_TIME (100 * MILLISECOND)

struct popular {
	uint64_t hash, findings;
	struct build_id kept; /* the id under which it was last stored */
};

struct resolver {
	struct agent_settings settings;
	struct client *client;
	struct lookup *cache, *unconfirmed, *delayed;
	struct buffer key;
	struct build_id vdso;
	bool whole_machine;
	uint64_t last_token, new_files, conclusions;
	struct popular popular[251]; /* each in the slot of its hash */
	struct omissions omissions[STORE_ROLES];
};

/* The path follows. */
struct cache_key {
	struct file_key file;
	struct build_id id;
	uint64_t offset;
	uint32_t pid;
	uint16_t executable, runs;
};

struct error *resolver_create(const struct agent_settings *settings, bool whole_machine,
			      struct resolver **out)
{
	AUTO_FREE struct resolver *resolver = NEW(struct resolver);

	resolver->settings = *settings;
	TRY(client_create(&resolver->settings, &resolver->client));
	resolver->vdso = vdso_id();
	resolver->whole_machine = whole_machine;
	*out = TAKE_PTR(resolver);
	return NULL;
}

static bool fills(const struct resolver *resolver, enum store_role role)
{
	return agent_fills(&resolver->settings, role);
}

static bool fills_any(const struct resolver *resolver)
{
	return fills(resolver, STORE_CACHE) || fills(resolver, STORE_BUNDLE);
}

static struct popular *popular_of(struct resolver *resolver, uint64_t hash)
{
	return &resolver->popular[hash % ARRAY_SIZE(resolver->popular)];
}

static void count_finding(const struct lookup *lookup, bool is_at_path)
{
	struct popular *popular = popular_of(lookup->resolver, lookup->file_hash);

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

static void uncache(struct lookup *lookup)
{
	HASH_DEL(lookup->resolver->cache, lookup);
	release(lookup);
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	if (client_deadline(resolver->client) != NEVER)
		client_give_up(resolver->client);
	while (resolver->cache)
		uncache(resolver->cache);
	client_destroy(resolver->client);
	for (int role = 0; role < STORE_ROLES; role++)
		omissions_free(&resolver->omissions[role]);
	buffer_free(&resolver->key);
	free(resolver);
}

struct client *resolver_client(struct resolver *resolver)
{
	return resolver->client;
}

uint64_t resolver_activity(const struct resolver *resolver)
{
	return resolver->new_files;
}

uint64_t resolver_conclusions(const struct resolver *resolver)
{
	return resolver->conclusions;
}

const struct omissions *resolver_omissions(const struct resolver *resolver, enum store_role role)
{
	return &resolver->omissions[role];
}

/* The call has a reference to the binary. */
static void ask(struct lookup *lookup, enum operation operation,
		void (*done)(struct call *, const struct reply *))
{
	lookup->request->operation = operation;
	lookup->request->id = lookup->binary.id;
	lookup->call = (struct call){ .request = lookup->request, .done = done };
	binary_ref(&lookup->binary);
	client_call(lookup->resolver->client, &lookup->call);
}

static void destroy(struct binary *binary)
{
	AUTO_FREE struct lookup *lookup = lookup_of(binary);

	lookup->request->operation = OP_RELEASE;
	if (lookup->staged)
		client_tell(lookup->resolver->client, lookup->request);
	free(lookup->request);
}

static void note_omissions(const struct lookup *lookup, enum store_role role,
			   struct entry_omissions omitted, const char *debug_path)
{
	struct omissions *omissions = &lookup->resolver->omissions[role];
	uint64_t key = lookup->binary.id.size
			       ? hash_bytes(0, &lookup->binary.id, sizeof(lookup->binary.id))
			       : hash_bytes(0, lookup->binary.path, strlen(lookup->binary.path));
	bool is_map = lookup->request->subject == SUBJECT_JIT_MAP;

	if (!fills(lookup->resolver, role) || (is_map && !*debug_path))
		return;
	omissions_note(omissions, key, lookup->binary.path, true, omitted.binary);
	omissions_note(omissions, is_map ? lookup->request->token : ~key,
		       *debug_path ? debug_path : lookup->binary.path, false, omitted.debug);
}

static void take_kept(struct call *call, const struct reply *reply)
{
	struct lookup *lookup = (struct lookup *)call;

	for (int role = 0; role < STORE_ROLES; role++)
		note_omissions(lookup, role,
			       reply ? reply->omitted[role]
				     : (struct entry_omissions){ .binary = OMITTED_NO_ANSWER },
			       reply ? reply->debug_path : "");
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
	struct popular *popular = popular_of(lookup->resolver, lookup->file_hash);

	if (!lookup->file_hash || popular->hash != lookup->file_hash || !lookup->binary.id.size)
		return false;

	struct build_id before = TAKE(popular->kept, lookup->binary.id);

	return id_equal(&before, &lookup->binary.id);
}

static void keep(struct binary *binary)
{
	struct lookup *lookup = lookup_of(binary);

	if (lookup->kept)
		return;
	lookup->wanted = true;
	if (lookup->binary.outcome == OUTCOME_PENDING)
		return;
	lookup->kept = true;
	if (!lookup->runs || !fills_any(lookup->resolver))
		return;
	if (is_kept_already(lookup))
		return;
	if (lookup->binary.id.size || lookup->request->subject == SUBJECT_JIT_MAP) {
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
	lookup->resolver->conclusions++;
	if (lookup->wanted)
		keep(&lookup->binary);
	release(lookup);
}

static void take_identity(struct call *call, const struct reply *reply)
{
	struct lookup *lookup = (struct lookup *)call;
	struct request *request = lookup->request;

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
	lookup->binary.base = reply->base;
	lookup->binary.path_misleads = reply->path_misleads;
	lookup->was_found = reply->was_found;
	if (lookup->file_hash)
		count_finding(lookup, reply->is_at_path);
	lookup->staged =
		request->stage && (lookup->binary.id.size || request->subject == SUBJECT_JIT_MAP);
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
	lookup->next = TAKE(lookup->resolver->unconfirmed, lookup);
}

static void confirm(struct lookup *lookup)
{
	if (lookup->mapped_again) {
		lookup->binary.id = (struct build_id){ 0 };
		lookup->binary.path_misleads = true;
	}
	conclude(lookup, lookup->mapped_again ? OUTCOME_CHANGED : lookup->unconfirmed_outcome);
}

/* Returns when the next is due, or NEVER. */
static uint64_t ask_delayed(struct resolver *resolver, uint64_t drained)
{
	uint64_t due = NEVER;

	for (struct lookup **at = &resolver->delayed; *at;) {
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

uint64_t resolver_advance(struct resolver *resolver, uint64_t drained)
{
	uint64_t due = ask_delayed(resolver, drained);

	client_poll(resolver->client);
	for (struct lookup **at = &resolver->unconfirmed; *at;) {
		if ((*at)->answered <= drained)
			confirm(TAKE(*at, (*at)->next));
		else
			at = &(*at)->next;
	}
	return resolver->unconfirmed ? 0 : MIN(due, client_deadline(resolver->client));
}

static uint64_t time_of_day(uint64_t time)
{
	return clock_read(CLOCK_REALTIME) - (time == TIME_BEFORE ? 0 : clock_now() - time);
}

static struct lookup *new_lookup(struct resolver *resolver, enum subject subject,
				 const struct task_event *event, bool runs, size_t key_size)
{
	const struct mapping *mapping = &event->mapping;
	struct lookup *lookup = must(calloc(1, sizeof(*lookup) + key_size));
	struct request *request = must(calloc(1, sizeof(*request) + strlen(mapping->path) + 1));

	request->token = ++resolver->last_token;
	request->subject = subject;
	request->pid = event->pid;
	request->tid = event->tid;
	request->time = time_of_day(event->time);
	request->mapped = (struct range){ mapping->start, mapping->end, mapping->offset };
	request->file = mapping->file;
	request->sketch = mapping->sketch;
	request->own_id = mapping->id;
	request->executable = mapping->prot & PROT_EXEC;
	request->shared = mapping->flags & MAP_SHARED;
	request->stage = runs && fills_any(resolver) &&
			 !(resolver->whole_machine && event->time == TIME_BEFORE);
	lookup->runs = runs;
	lookup->not_elf = mapping->not_elf;
	lookup->binary = (struct binary){ .references = 1,
					  .destroy = destroy,
					  .keep = keep,
					  .id = mapping->id,
					  .file = mapping->file,
					  .path = strcpy(request->path, mapping->path) };
	lookup->resolver = resolver;
	lookup->request = request;
	lookup->created = lookup->asked = clock_now();
	lookup->first_mapped = event->time;
	return lookup;
}

static void start(struct lookup *lookup, bool delays)
{
	struct request *request = lookup->request;
	/* A module is not opened until the kernel is sampled: nothing deletes it meanwhile. */
	bool is_users_file = request->subject == SUBJECT_FILE && request->pid != KERNEL_PID;

	lookup->binary.outcome = is_users_file ? OUTCOME_PENDING : OUTCOME_ID_FROM_SYSTEM;
	if (is_users_file && delays) {
		request->stage = false;
		lookup->asked = NEVER;
		binary_ref(&lookup->binary);
		lookup->next = TAKE(lookup->resolver->delayed, lookup);
	} else if (is_users_file) {
		ask(lookup, OP_IDENTIFY, take_identity);
	}
}

/*
 * The agent checks that a file is unchanged from the first mapping until it looks, so its answer
 * serves all mappings in between. It serves later ones if their key shows every change. A file that
 * was not found may be found through another process.
 */
static bool still_serves(const struct lookup *lookup, const struct task_event *event)
{
	const struct request *request = lookup->request;
	uint64_t ctime = request->file.ctime;
	bool conclusive = lookup->was_found || lookup->binary.outcome == OUTCOME_PENDING;

	if (request->subject != SUBJECT_FILE)
		return true;
	if (event->time >= lookup->first_mapped && event->time <= lookup->asked &&
	    (conclusive || event->pid == request->pid))
		return true;
	return ctime && ctime + file_time_step(ctime) < request->time &&
	       (conclusive || event->time < lookup->asked + RETRY_TIME * !!lookup->binary.id.size);
}

static struct binary *get(struct resolver *resolver, enum subject subject,
			  const struct task_event *event, bool runs)
{
	const struct mapping *mapping = &event->mapping;
	bool known = mapping->id.size;
	uint64_t file_hash =
		known || mapping->file.ctime
			? 0
			: hash_bytes(hash_bytes(0, &mapping->file, sizeof(mapping->file)),
				     mapping->path, strlen(mapping->path));
	const struct popular *popular = popular_of(resolver, file_hash);
	bool is_shared = !file_hash ||
			 (popular->hash == file_hash && popular->findings >= FINDINGS_TO_SHARE);
	struct cache_key key = { mapping->file,
				 mapping->id,
				 known ? 0 : mapping->offset,
				 is_shared ? 0 : event->pid,
				 mapping->prot & PROT_EXEC,
				 runs };
	struct buffer *bytes = &resolver->key;
	struct lookup *lookup;

	bytes->size = 0;
	buffer_add(bytes, &key, sizeof(key));
	buffer_add(bytes, mapping->path, strlen(mapping->path));
	HASH_FIND(hh, resolver->cache, bytes->data, bytes->size, lookup);
	resolver->new_files += !lookup || (mapping->file.ctime && !still_serves(lookup, event));
	if (lookup)
		lookup->mapped_again |= event->time > lookup->first_mapped;
	if (lookup && !still_serves(lookup, event))
		uncache(TAKE_PTR(lookup));
	if (!lookup) {
		lookup = new_lookup(resolver, subject, event, runs, bytes->size);
		lookup->file_hash = file_hash;
		memcpy(lookup->key, bytes->data, bytes->size);
		HASH_ADD_KEYPTR(hh, resolver->cache, lookup->key, bytes->size, lookup);
		start(lookup, file_hash && is_shared);
	}
	lookup->last_used = MAX(event->time, lookup->created);
	return binary_ref(&lookup->binary);
}

/* Shared memory with no name, and huge pages, have files that can hold no binary. */
static bool can_be_binary(const struct mapping *mapping)
{
	bool was_empty = mapping->file.ctime && !mapping->file.size;

	if (!mapping->has_file || mapping->flags & MAP_HUGETLB || was_empty || is_jitdump(mapping))
		return false;
	if (mapping->not_elf)
		return mapping->offset;
	return strcmp(mapping->path, "/dev/zero") &&
	       strcmp(mapping->path, "/dev/zero" DELETED_SUFFIX) &&
	       strcmp(mapping->path, "/anon_hugepage" DELETED_SUFFIX);
}

struct binary *resolver_get(struct resolver *resolver, const struct task_event *event, bool runs)
{
	const struct mapping *mapping = &event->mapping;

	if (event->pid == KERNEL_PID && !mapping->id.size)
		return NULL;
	/* The id of a compressed module cannot be checked, so it is not stored. */
	if (event->pid == KERNEL_PID && !text_starts_with(mapping->path, KERNEL_NAME))
		return get(resolver, SUBJECT_FILE, event, text_ends_with(mapping->path, ".ko"));
	if (event->pid == KERNEL_PID)
		return get(resolver, SUBJECT_KERNEL, event, runs);
	if (can_be_binary(mapping))
		return get(resolver, SUBJECT_FILE, event, runs);
	/* A 32-bit process has another vdso, which lies low. */
	if (mapping->has_file || strcmp(mapping->path, VDSO_NAME) || mapping->start <= UINT32_MAX ||
	    !resolver->vdso.size)
		return NULL;

	struct task_event vdso = *event;

	vdso.mapping.id = resolver->vdso;
	return get(resolver, SUBJECT_VDSO, &vdso, runs);
}

struct binary *resolver_get_jit_map(struct resolver *resolver, uint32_t pid)
{
	const struct task_event event = { .pid = pid, .mapping.path = "" };

	if (!fills(resolver, STORE_BUNDLE))
		return NULL;

	struct lookup *map = new_lookup(resolver, SUBJECT_JIT_MAP, &event, true, 0);

	map->binary.outcome = OUTCOME_PENDING;
	ask(map, OP_IDENTIFY, take_identity);
	return &map->binary;
}

static void take_match(struct call *call, const struct reply *reply)
{
	struct text_check *check = (struct text_check *)call;

	free((struct request *)call->request);
	check->pending = false;
	if (reply)
		check->matched = reply->matched;
}

void resolver_compare(struct binary *binary, const struct range *loaded,
		      const struct task_event *event, struct text_check *check)
{
	const struct lookup *lookup = lookup_of(binary);
	size_t size = sizeof(struct request) + strlen(lookup->binary.path) + 1;
	struct request *request = memcpy(must(malloc(size)), lookup->request, size);

	request->token = ++lookup->resolver->last_token;
	request->operation = OP_COMPARE;
	request->pid = event->pid;
	request->tid = event->tid;
	request->mapped = *loaded;
	request->executable = false;
	request->memory = (struct range){ event->mapping.start, event->mapping.end };
	*check = (struct text_check){ .call = { request, take_match }, .pending = true };
	client_call(lookup->resolver->client, &check->call);
}

void resolver_tidy(struct resolver *resolver)
{
	uint64_t now = clock_now();
	struct lookup *lookup, *following;

	HASH_ITER(hh, resolver->cache, lookup, following) {
		if (lookup->binary.references == 1 && lookup->last_used + IDLE_TIME < now)
			uncache(lookup);
	}
}
