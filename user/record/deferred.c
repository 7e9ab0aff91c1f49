// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/deferred.h"

#include <malloc.h>
#include <utlist.h>

#include "agent/lookup.h"
#include "base/clock.h"

/* Past this, the oldest samples are written with the frames that they have. */
#define MAX_DEFERRED_BYTES (128 * MIB)
#define MAX_LOADS 256

/* Waking the rule server costs as much as dozens of rules, so that is rare unless samples pile up.
 */
#define USUAL_TURN (100 * MILLISECOND)
#define SHORT_TURN MILLISECOND
#define USUAL_DEFERRED_BYTES (8 * MIB)
#define USUAL_RETRIES 8

/* A binary that the rule server lacks. */
struct load {
	UT_hash_handle hh;
	uint64_t key;
	bool is_asked_for;
	struct cfi_fetch fetch;
};

struct deferred {
	struct stack_context *context;
	struct sample_writer *writer;
	struct rule_client *client;
	struct deferred_sample *samples;
	uint64_t bytes;
	uint64_t last_turn;
	bool is_behind;
	struct load *loads;
	struct rule_query queries[MAX_RULE_QUERIES];
	size_t query_count;
};

struct deferred *deferred_create(struct stack_context *context, struct stream *stream,
				 struct rule_client *client)
{
	struct deferred *deferred = NEW(struct deferred);

	/* Samples come and go in waves, and each would fault its pages in anew. */
	mallopt(M_TRIM_THRESHOLD, USUAL_DEFERRED_BYTES);
	mallopt(M_MMAP_THRESHOLD, USUAL_DEFERRED_BYTES / 4);
	deferred->context = context;
	deferred->writer = sample_writer_create(context, stream);
	deferred->client = client;
	return deferred;
}

static size_t size_of(const struct deferred_sample *sample)
{
	return sizeof(*sample) + sample->record->size;
}

static void remove_sample(struct deferred *deferred, struct deferred_sample *sample)
{
	DL_DELETE(deferred->samples, sample);
	deferred->bytes -= size_of(sample);
	address_space_free(&sample->space);
	free(sample);
}

static void remove_load(struct deferred *deferred, struct load *load)
{
	HASH_DEL(deferred->loads, load);
	if (load->is_asked_for)
		close_fd(&load->fetch.fd);
	free(load);
}

void deferred_destroy(struct deferred *deferred)
{
	if (!deferred)
		return;
	while (deferred->samples)
		remove_sample(deferred, deferred->samples);
	while (deferred->loads)
		remove_load(deferred, deferred->loads);
	sample_writer_destroy(deferred->writer);
	free(deferred);
}

void deferred_take(struct deferred *deferred, struct deferred_sample **samples)
{
	for (struct deferred_sample *sample = *samples; sample; sample = sample->next) {
		sample->since = clock_now();
		sample->space = address_space_snapshot(&sample->space);
		deferred->bytes += size_of(sample);
	}
	DL_CONCAT(deferred->samples, *samples);
	*samples = nullptr;
}

void deferred_add(struct deferred *deferred, const struct perf_event_header *record,
		  const struct address_space *space)
{
	struct deferred_sample *sample = sample_writer_add(deferred->writer, record, space),
			       *list = nullptr;

	if (sample)
		DL_APPEND(list, sample);
	deferred_take(deferred, &list);
}

static void note_lack(void *context, uint64_t key)
{
	struct deferred *deferred = context;
	struct load *load;

	HASH_FIND(hh, deferred->loads, &key, sizeof(key), load);
	if (load || HASH_COUNT(deferred->loads) == MAX_LOADS)
		return;
	load = NEW(struct load);
	load->key = key;
	HASH_ADD(hh, deferred->loads, key, sizeof(key), load);
}

static void pass_on_loads(struct deferred *deferred)
{
	struct load *load, *following;

	HASH_ITER(hh, deferred->loads, load, following) {
		if (load->fetch.pending)
			continue;
		if (load->is_asked_for &&
		    !rule_client_load(deferred->client, load->key, load->fetch.fd))
			return;
		remove_load(deferred, load);
	}
}

static void ask_for(struct deferred *deferred, struct binary *binary, uint64_t offset)
{
	struct rule_query query = { binary->cfi_key,
				    (offset - binary->base) / RULE_BLOCK * RULE_BLOCK };
	struct load *load;

	HASH_FIND(hh, deferred->loads, &query.key, sizeof(query.key), load);
	if (load && !TAKE(load->is_asked_for, true))
		binary_fetch_cfi(binary, &load->fetch);
	if (!load && deferred->query_count < MAX_RULE_QUERIES)
		deferred->queries[deferred->query_count++] = query;
}

static bool has_its_rule(const struct deferred *deferred, const struct deferred_sample *sample)
{
	return find_cached_rule(&deferred->context->rules, sample->binary, sample->offset);
}

static void receive(struct deferred *deferred)
{
	if (!rule_client_receive(deferred->client))
		return;
	pthread_rwlock_wrlock(&deferred->context->lock);
	rule_client_take(deferred->client, &deferred->context->rules, note_lack, deferred);
	pthread_rwlock_unlock(&deferred->context->lock);
}

static bool is_overdue(const struct deferred *deferred, const struct deferred_sample *sample,
		       uint64_t overdue)
{
	return sample->since < overdue || deferred->bytes > MAX_DEFERRED_BYTES;
}

/* Writes those that can be written, and notes what the others want. */
static void retry_all(struct deferred *deferred, uint64_t overdue)
{
	struct deferred_sample *sample, *following;

	deferred->query_count = 0;
	sample_writer_begin_batch(deferred->writer);
	deferred->is_behind = deferred->bytes > USUAL_DEFERRED_BYTES;
	DL_FOREACH_SAFE(deferred->samples, sample, following) {
		bool may_wait = !is_overdue(deferred, sample, overdue);
		bool goes_on = !may_wait || has_its_rule(deferred, sample);

		if (goes_on && sample_writer_retry(deferred->writer, sample, may_wait)) {
			remove_sample(deferred, sample);
			continue;
		}
		sample->retries += goes_on;
		deferred->is_behind |= sample->retries > USUAL_RETRIES;
		if (sample->binary->cfi_key)
			ask_for(deferred, sample->binary, sample->offset);
	}
}

static uint64_t next_turn(const struct deferred *deferred)
{
	bool hurries = deferred->is_behind || deferred->loads ||
		       deferred->bytes > 2 * USUAL_DEFERRED_BYTES;

	return deferred->last_turn + (hurries ? SHORT_TURN : USUAL_TURN);
}

uint64_t deferred_advance(struct deferred *deferred, uint64_t overdue, bool at_once)
{
	if (deferred->samples && (at_once || clock_now() >= next_turn(deferred))) {
		deferred->last_turn = clock_now();
		pass_on_loads(deferred);
		receive(deferred);

		bool is_asking = rule_client_is_asking(deferred->client);

		if (!is_asking || is_overdue(deferred, deferred->samples, overdue))
			retry_all(deferred, overdue);
		if (!is_asking && deferred->query_count)
			rule_client_ask(deferred->client, deferred->queries, deferred->query_count);
	}
	/* The loop mostly comes by before then. */
	return deferred->samples ? 2 * next_turn(deferred) - deferred->last_turn : NEVER;
}

void deferred_wait_afresh(struct deferred *deferred)
{
	uint64_t now = clock_now();

	for (struct deferred_sample *sample = deferred->samples; sample; sample = sample->next)
		sample->since = now;
}

uint64_t deferred_oldest(const struct deferred *deferred)
{
	uint64_t oldest = NEVER;

	for (const struct deferred_sample *sample = deferred->samples; sample;
	     sample = sample->next)
		oldest = MIN(oldest, sample->time);
	return oldest;
}
