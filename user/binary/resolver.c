// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/resolver.h"

#include <stddef.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "binary/vdso.h"

/* Longer than BPF waits before it announces a file again. */
#define IDLE_TIME (2 * SECOND)

/* More than a step of any file system's clock. */
#define SETTLED_AGE (2 * SECOND)

struct resolver {
	struct channel *channel;
	struct binary *cache;
	struct buffer key;
	struct build_id vdso;
	bool stores, bundles;
	uint64_t last_token;
};

/* The path follows. */
struct cache_key {
	struct file_key file;
	struct build_id id;
	uint64_t offset;
	uint32_t pid;
	uint16_t executable, runs;
};

struct error *resolver_create(const struct agent_settings *settings, struct resolver **out)
{
	AUTO_FREE struct resolver *resolver = NEW(struct resolver);

	TRY(channel_create(settings, &resolver->channel));
	resolver->vdso = vdso_id();
	resolver->bundles = settings->directories[STORE_BUNDLE];
	resolver->stores = settings->directories[STORE_CACHE] || resolver->bundles;
	*out = TAKE_PTR(resolver);
	return NULL;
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
	while (resolver->cache)
		uncache(resolver->cache);
	channel_destroy(resolver->channel);
	buffer_free(&resolver->key);
	free(resolver);
}

struct channel *resolver_channel(struct resolver *resolver)
{
	return resolver->channel;
}

uint64_t resolver_activity(const struct resolver *resolver)
{
	return resolver->last_token;
}

static void send_request(struct binary *binary, enum operation operation, struct call *call)
{
	binary->request->operation = operation;
	binary->request->id = binary->id;
	channel_send(binary->resolver->channel, binary->request, call);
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
	if (binary->held)
		send_request(binary, OP_RELEASE, NULL);
	free(binary->request);
	free(binary->copy_path);
	free(binary);
}

void binary_keep(struct binary *binary)
{
	if (!binary || binary->kept)
		return;
	binary->wanted = true;
	if (binary->outcome == OUTCOME_PENDING)
		return;
	binary->kept = true;
	if (binary->request->hold &&
	    (binary->id.size || binary->copy_path || binary->request->subject == SUBJECT_JIT_MAP)) {
		binary->held = false;
		send_request(binary, OP_KEEP, NULL);
	}
}

static void take_answer(struct call *call, const struct reply *reply)
{
	struct binary *binary = (struct binary *)call;

	binary->outcome = reply ? reply->outcome : OUTCOME_NO_ANSWER;
	if (reply) {
		binary->id = reply->id;
		binary->base = reply->base;
		binary->path_misleads = reply->path_misleads;
		binary->copy_path = *reply->copy_path ? must(strdup(reply->copy_path)) : NULL;
	}
	binary->held &= binary->id.size || binary->copy_path;
	if (binary->wanted)
		binary_keep(binary);
	binary_unref(binary);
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
	request->executable = mapping->prot & PROT_EXEC;
	request->shared = mapping->flags & MAP_SHARED;
	request->hold = runs && resolver->stores;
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

	binary->held = is_users_file && request->hold;
	if (binary->id.size) {
		binary->outcome = is_users_file ? OUTCOME_ID_FROM_BPF : OUTCOME_ID_FROM_SYSTEM;
		if (binary->held)
			send_request(binary, OP_OPEN, NULL);
	} else {
		binary->outcome = OUTCOME_PENDING;
		binary->call.done = take_answer;
		send_request(binary_ref(binary), OP_OPEN, &binary->call);
	}
}

/*
 * The agent checks that a file is unchanged from the first mapping until it looks, so its answer
 * serves all mappings in between. It serves later ones if their key shows every change.
 */
static bool still_serves(const struct binary *binary, const struct task_event *event)
{
	const struct request *request = binary->request;
	bool conclusive = binary->outcome < OUTCOME_GONE || binary->outcome >= OUTCOME_NOT_ELF;

	return event->mapping.id.size ||
	       (event->time >= binary->first_mapped && event->time <= binary->asked &&
		(conclusive || event->pid == request->pid)) ||
	       (conclusive && request->file.ctime &&
		request->file.ctime + SETTLED_AGE < request->time);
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
	struct binary *map =
		resolver->bundles ? new_binary(resolver, SUBJECT_JIT_MAP, &event, true, 0) : NULL;

	if (map) {
		map->outcome = OUTCOME_NOT_ELF;
		map->held = true;
		send_request(map, OP_OPEN, NULL);
	}
	return map;
}

static void take_match(struct call *call, const struct reply *reply)
{
	struct text_check *check = (struct text_check *)call;

	check->pending = false;
	if (reply)
		check->matched = reply->matched;
}

void resolver_compare(struct binary *binary, const struct range *loaded,
		      const struct task_event *event, struct text_check *check)
{
	size_t size = sizeof(struct request) + strlen(binary->path) + 1;
	AUTO_FREE struct request *request = memcpy(must(malloc(size)), binary->request, size);

	request->token = ++binary->resolver->last_token;
	request->operation = OP_COMPARE;
	request->id = binary->id;
	request->pid = event->pid;
	request->tid = event->tid;
	request->mapped = *loaded;
	request->executable = false;
	request->memory = (struct range){ event->mapping.start, event->mapping.end };
	*check = (struct text_check){ .call.done = take_match, .pending = true };
	channel_send(binary->resolver->channel, request, &check->call);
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
