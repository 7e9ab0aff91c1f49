// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/resolver.h"

#include <stddef.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "elf/vdso.h"

/* Longer than BPF waits before it announces a file again. */
#define IDLE_TIME (2 * SECOND)

/* How long BPF's id for a file that was not found is used without another look. */
#define RETRY_TIME (100 * MILLISECOND)

struct resolver {
	struct agent_settings settings;
	struct client *client;
	struct binary *cache, *unconfirmed;
	struct buffer key;
	struct build_id vdso;
	bool whole_machine;
	uint64_t last_token;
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

static void uncache(struct binary *binary)
{
	HASH_DEL(binary->resolver->cache, binary);
	binary_unref(binary);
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
	return resolver->last_token;
}

const struct omissions *resolver_omissions(const struct resolver *resolver, enum store_role role)
{
	return &resolver->omissions[role];
}

/* The call has a reference to the binary. */
static void ask(struct binary *binary, enum operation operation,
		void (*done)(struct call *, const struct reply *))
{
	binary->request->operation = operation;
	binary->request->id = binary->id;
	binary->call = (struct call){ .request = binary->request, .done = done };
	client_call(binary->resolver->client, &binary_ref(binary)->call);
}

struct binary *binary_ref(struct binary *binary)
{
	if (binary)
		binary->references++;
	return binary;
}

void binary_unref(struct binary *binary)
{
	if (!binary || --binary->references)
		return;
	binary->request->operation = OP_RELEASE;
	if (binary->staged)
		client_tell(binary->resolver->client, binary->request);
	free(binary->request);
	free(binary);
}

static void note_omissions(const struct binary *binary, enum store_role role,
			   struct entry_omissions omitted, const char *debug_path)
{
	struct omissions *omissions = &binary->resolver->omissions[role];
	uint64_t key = binary->id.size ? hash_bytes(0, &binary->id, sizeof(binary->id))
				       : hash_bytes(0, binary->path, strlen(binary->path));
	bool is_map = binary->request->subject == SUBJECT_JIT_MAP;

	if (!fills(binary->resolver, role) || (is_map && !*debug_path))
		return;
	omissions_note(omissions, key, binary->path, true, omitted.binary);
	omissions_note(omissions, is_map ? binary->request->token : ~key,
		       *debug_path ? debug_path : binary->path, false, omitted.debug);
}

static void take_kept(struct call *call, const struct reply *reply)
{
	struct binary *binary = (struct binary *)call;

	for (int role = 0; role < STORE_ROLES; role++)
		note_omissions(binary, role,
			       reply ? reply->omitted[role]
				     : (struct entry_omissions){ .binary = OMITTED_NO_ANSWER },
			       reply ? reply->debug_path : "");
	binary_unref(binary);
}

static int why_without_id(const struct binary *binary, enum store_role role)
{
	if (binary->outcome == OUTCOME_DENIED)
		return OMITTED_DENIED;
	if (binary->outcome == OUTCOME_NO_ANSWER)
		return OMITTED_NO_ANSWER;
	return binary->omitted[role] ?: OMITTED_UNREADABLE;
}

void binary_keep(struct binary *binary)
{
	if (!binary || binary->kept)
		return;
	binary->wanted = true;
	if (binary->outcome == OUTCOME_PENDING)
		return;
	binary->kept = true;
	if (!binary->runs || !fills_any(binary->resolver))
		return;
	if (binary->id.size || binary->request->subject == SUBJECT_JIT_MAP) {
		binary->staged = false;
		ask(binary, OP_KEEP, take_kept);
	} else if (binary->outcome != OUTCOME_NOT_ELF && !binary->not_elf) {
		for (int role = 0; role < STORE_ROLES; role++)
			note_omissions(binary, role,
				       (struct entry_omissions){ why_without_id(binary, role) },
				       "");
	}
}

/* Gives up the reference of the call that asked. */
static void conclude(struct binary *binary, enum outcome outcome)
{
	binary->outcome = outcome;
	if (binary->wanted)
		binary_keep(binary);
	binary_unref(binary);
}

static void take_identity(struct call *call, const struct reply *reply)
{
	struct binary *binary = (struct binary *)call;
	struct request *request = binary->request;

	if (!reply && request->own_id.size && !TAKE(request->unreachable, true)) {
		/* The stores can still be asked whether they contradict what BPF saw. */
		ask(binary, OP_IDENTIFY, take_identity);
		binary_unref(binary);
		return;
	}
	if (!reply) {
		conclude(binary, binary->id.size ? OUTCOME_ID_FROM_BPF : OUTCOME_NO_ANSWER);
		return;
	}
	binary->id = reply->id;
	binary->base = reply->base;
	binary->path_misleads = reply->path_misleads;
	binary->was_found = reply->was_found;
	binary->staged = request->stage && (binary->id.size || request->subject == SUBJECT_JIT_MAP);
	request->own_id = reply->base ? request->own_id : reply->own_id;
	request->sketch = reply->sketch.head ? reply->sketch : request->sketch;
	for (int role = 0; role < STORE_ROLES; role++)
		binary->omitted[role] = reply->omitted[role].binary;
	if (!reply->if_not_mapped_again) {
		conclude(binary, reply->outcome);
		return;
	}
	binary->answered = clock_now();
	binary->unconfirmed_outcome = reply->outcome;
	binary->next_unconfirmed = TAKE(binary->resolver->unconfirmed, binary);
}

static void confirm(struct binary *binary)
{
	if (binary->mapped_again) {
		binary->id = (struct build_id){ 0 };
		binary->path_misleads = true;
	}
	conclude(binary, binary->mapped_again ? OUTCOME_CHANGED : binary->unconfirmed_outcome);
}

uint64_t resolver_advance(struct resolver *resolver, uint64_t drained)
{
	client_poll(resolver->client);
	for (struct binary **at = &resolver->unconfirmed; *at;) {
		if ((*at)->answered <= drained)
			confirm(TAKE(*at, (*at)->next_unconfirmed));
		else
			at = &(*at)->next_unconfirmed;
	}
	return resolver->unconfirmed ? 0 : client_deadline(resolver->client);
}

static uint64_t time_of_day(uint64_t time)
{
	return clock_read(CLOCK_REALTIME) - (time == TIME_BEFORE ? 0 : clock_now() - time);
}

static struct binary *new_binary(struct resolver *resolver, enum subject subject,
				 const struct task_event *event, bool runs, size_t key_size)
{
	const struct mapping *mapping = &event->mapping;
	struct binary *binary = must(calloc(1, sizeof(*binary) + key_size));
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
	binary->runs = runs;
	binary->not_elf = mapping->not_elf;
	binary->path = strcpy(request->path, mapping->path);
	binary->id = mapping->id;
	binary->resolver = resolver;
	binary->request = request;
	binary->references = 1;
	binary->asked = clock_now();
	binary->first_mapped = event->time;
	return binary;
}

static void start(struct binary *binary)
{
	const struct request *request = binary->request;
	/* A module is not opened until the kernel is sampled: nothing deletes it meanwhile. */
	bool is_users_file = request->subject == SUBJECT_FILE && request->pid != KERNEL_PID;

	binary->outcome = is_users_file ? OUTCOME_PENDING : OUTCOME_ID_FROM_SYSTEM;
	if (is_users_file)
		ask(binary, OP_IDENTIFY, take_identity);
}

/*
 * The agent checks that a file is unchanged from the first mapping until it looks, so its answer
 * serves all mappings in between. It serves later ones if their key shows every change. A file that
 * was not found may be found through another process.
 */
static bool still_serves(const struct binary *binary, const struct task_event *event)
{
	const struct request *request = binary->request;
	uint64_t ctime = request->file.ctime;
	bool conclusive = binary->was_found || binary->outcome == OUTCOME_PENDING;

	if (request->subject != SUBJECT_FILE)
		return true;
	if (event->time >= binary->first_mapped && event->time <= binary->asked &&
	    (conclusive || event->pid == request->pid))
		return true;
	return ctime && ctime + file_time_step(ctime) < request->time &&
	       (conclusive || event->time < binary->asked + RETRY_TIME * !!binary->id.size);
}

static struct binary *get(struct resolver *resolver, enum subject subject,
			  const struct task_event *event, bool runs)
{
	const struct mapping *mapping = &event->mapping;
	bool known = mapping->id.size;
	struct cache_key key = { mapping->file,
				 mapping->id,
				 known ? 0 : mapping->offset,
				 known || mapping->file.ctime ? 0 : event->pid,
				 mapping->prot & PROT_EXEC,
				 runs };
	struct buffer *bytes = &resolver->key;
	struct binary *binary;

	bytes->size = 0;
	buffer_add(bytes, &key, sizeof(key));
	buffer_add(bytes, mapping->path, strlen(mapping->path));
	HASH_FIND(hh, resolver->cache, bytes->data, bytes->size, binary);
	if (binary)
		binary->mapped_again |= event->time > binary->first_mapped;
	if (binary && !still_serves(binary, event))
		uncache(TAKE_PTR(binary));
	if (!binary) {
		binary = new_binary(resolver, subject, event, runs, bytes->size);
		memcpy(binary->key, bytes->data, bytes->size);
		HASH_ADD_KEYPTR(hh, resolver->cache, binary->key, bytes->size, binary);
		start(binary);
	}
	binary->last_used = MAX(event->time, binary->asked);
	return binary_ref(binary);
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

	struct binary *map = new_binary(resolver, SUBJECT_JIT_MAP, &event, true, 0);

	map->outcome = OUTCOME_PENDING;
	ask(map, OP_IDENTIFY, take_identity);
	return map;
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
	size_t size = sizeof(struct request) + strlen(binary->path) + 1;
	struct request *request = memcpy(must(malloc(size)), binary->request, size);

	request->token = ++binary->resolver->last_token;
	request->operation = OP_COMPARE;
	request->pid = event->pid;
	request->tid = event->tid;
	request->mapped = *loaded;
	request->executable = false;
	request->memory = (struct range){ event->mapping.start, event->mapping.end };
	*check = (struct text_check){ .call = { request, take_match }, .pending = true };
	client_call(binary->resolver->client, &check->call);
}

void resolver_tidy(struct resolver *resolver)
{
	uint64_t now = clock_now();
	struct binary *binary, *following;

	HASH_ITER(hh, resolver->cache, binary, following) {
		if (binary->references == 1 && binary->last_used + IDLE_TIME < now)
			uncache(binary);
	}
}
