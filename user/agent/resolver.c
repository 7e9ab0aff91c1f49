// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/resolver.h"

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
	struct lookups lookups;
	struct lookup *cache;
	struct buffer key;
	struct build_id vdso;
	uint64_t new_files;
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

	resolver->lookups.settings = *settings;
	TRY(client_create(&resolver->lookups.settings, &resolver->lookups.client));
	resolver->vdso = vdso_id();
	resolver->lookups.whole_machine = whole_machine;
	*out = TAKE_PTR(resolver);
	return nullptr;
}

static void uncache(struct resolver *resolver, struct lookup *lookup)
{
	HASH_DEL(resolver->cache, lookup);
	binary_unref(&lookup->binary);
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	if (client_deadline(resolver->lookups.client) != NEVER)
		client_give_up(resolver->lookups.client);
	while (resolver->cache)
		uncache(resolver, resolver->cache);
	client_destroy(resolver->lookups.client);
	for (int role = 0; role < STORE_ROLES; role++)
		omissions_free(&resolver->lookups.omissions[role]);
	interner_free(&resolver->lookups.stripped);
	buffer_free(&resolver->key);
	free(resolver);
}

struct client *resolver_client(struct resolver *resolver)
{
	return resolver->lookups.client;
}

uint64_t resolver_activity(const struct resolver *resolver)
{
	return resolver->new_files;
}

uint64_t resolver_conclusions(const struct resolver *resolver)
{
	return resolver->lookups.conclusions;
}

bool resolver_is_stripped(const struct resolver *resolver, const char *path)
{
	return is_interned(&resolver->lookups.stripped, path, strlen(path));
}

const struct omissions *resolver_omissions(const struct resolver *resolver, enum store_role role)
{
	return &resolver->lookups.omissions[role];
}

uint64_t resolver_advance(struct resolver *resolver, uint64_t drained)
{
	return lookups_advance(&resolver->lookups, drained);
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
	bool is_shared = !file_hash || lookups_are_shared(&resolver->lookups, file_hash);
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
		uncache(resolver, TAKE_PTR(lookup));
	if (!lookup) {
		lookup = lookup_create(&resolver->lookups, subject, event, runs, bytes->size);
		lookup->file_hash = file_hash;
		memcpy(lookup->key, bytes->data, bytes->size);
		HASH_ADD_KEYPTR(hh, resolver->cache, lookup->key, bytes->size, lookup);
		lookup_start(lookup, file_hash && is_shared);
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
		return nullptr;
	/* The id of a compressed module cannot be checked, so it is not stored. */
	if (event->pid == KERNEL_PID && !text_starts_with(mapping->path, KERNEL_NAME))
		return get(resolver, SUBJECT_FILE, event, text_ends_with(mapping->path, ".ko"));
	if (event->pid == KERNEL_PID)
		return get(resolver, SUBJECT_KERNEL, event, runs);
	if (can_be_binary(mapping))
		return get(resolver, SUBJECT_FILE, event, runs);
	if (mapping->has_file || strcmp(mapping->path, VDSO_NAME) || !resolver->vdso.size)
		return nullptr;
	/* A 32-bit process has another vdso, which lies low. */
	if (mapping->start <= UINT32_MAX)
		return resolver->lookups.settings.unwinds
			       ? get(resolver, SUBJECT_OTHER_VDSO, event, runs)
			       : nullptr;

	struct task_event vdso = *event;

	vdso.mapping.id = resolver->vdso;
	return get(resolver, SUBJECT_VDSO, &vdso, runs);
}

uint64_t resolver_new_token(struct resolver *resolver)
{
	return ++resolver->lookups.last_token;
}

void resolver_note_omissions(struct resolver *resolver, const char *path,
			     const struct entry_omissions *omitted)
{
	for (int role = 0; role < STORE_ROLES; role++) {
		if (omitted[role].binary || omitted[role].debug)
			omissions_note(&resolver->lookups.omissions[role],
				       hash_bytes(0, path, strlen(path)), path, false,
				       omitted[role].binary ?: omitted[role].debug);
	}
}

void resolver_tidy(struct resolver *resolver)
{
	uint64_t now = clock_now();
	struct lookup *lookup, *following;

	HASH_ITER(hh, resolver->cache, lookup, following) {
		if (lookup->binary.references == 1 && lookup->last_used + IDLE_TIME < now)
			uncache(resolver, lookup);
	}
}
