// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/codec.h"

#include <string.h>

#include "perfdata/format.h"

#define WORD sizeof(uint64_t)

#define READ_FORMAT_LOST (1U << 4)
#define BRANCH_COUNTERS (1U << 19)
#define BRANCH_WORDS 3

/* Fields of one word each, numbered from 1; 0 for one that is not there. */
struct places {
	uint8_t id, address, thread, time, count;
};

struct layout {
	struct places sample, trailer;
	struct perf_event_attr attr;
};

struct event_id {
	uint64_t id;
	size_t event;
};

static const uint64_t sample_order[] = { PERF_SAMPLE_IDENTIFIER,
					 PERF_SAMPLE_IP,
					 PERF_SAMPLE_TID,
					 PERF_SAMPLE_TIME,
					 PERF_SAMPLE_ADDR,
					 PERF_SAMPLE_ID,
					 0 };
static const uint64_t trailer_order[] = { PERF_SAMPLE_TID,
					  PERF_SAMPLE_TIME,
					  PERF_SAMPLE_ID,
					  PERF_SAMPLE_STREAM_ID,
					  PERF_SAMPLE_CPU,
					  PERF_SAMPLE_IDENTIFIER,
					  0 };

static struct places find_places(uint64_t type, const uint64_t *order)
{
	uint64_t id = type & PERF_SAMPLE_IDENTIFIER ?: PERF_SAMPLE_ID;
	struct places places = {};

	for (; *order; order++) {
		if (!(type & *order))
			continue;
		places.count++;
		if (*order == id)
			places.id = places.count;
		else if (*order == PERF_SAMPLE_IP)
			places.address = places.count;
		else if (*order == PERF_SAMPLE_TID)
			places.thread = places.count;
		else if (*order == PERF_SAMPLE_TIME)
			places.time = places.count;
	}
	return places;
}

static struct layout layout_of(const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;

	return (struct layout){
		.sample = find_places(type, sample_order),
		.trailer = find_places(attr->sample_id_all ? type : 0, trailer_order),
		.attr = *attr,
	};
}

static int compare_ids(const void *left, const void *right)
{
	const struct event_id *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

void codec_init(struct codec *codec, const struct event_list *events)
{
	*codec = (struct codec){ .layouts = NEW_ARRAY(struct layout, events->count),
				 .event_count = events->count,
				 .first_id = events->events->id_count ? *events->events->ids : 0 };
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];
		const struct perf_event_attr attr = event_decoded_attr(event);

		codec->layouts[i] = layout_of(&attr);
		for (size_t j = 0; events->count > 1 && j < event->id_count; j++)
			*APPEND(codec->ids, codec->id_count) =
				(struct event_id){ event->ids[j], i };
	}
	if (codec->id_count)
		qsort(codec->ids, codec->id_count, sizeof(*codec->ids), compare_ids);
}

void codec_free(struct codec *codec)
{
	free(codec->layouts);
	free(codec->ids);
	*codec = (struct codec){};
}

static uint64_t word_at(const struct perf_event_header *record, size_t place)
{
	return place && place < record->size / WORD ? ((const uint64_t *)record)[place] : 0;
}

static uint64_t trailer_word(const struct perf_event_header *record, const struct places *trailer,
			     size_t place)
{
	size_t words = record->size / WORD;

	return place && words > trailer->count ? word_at(record, words - 1 - trailer->count + place)
					       : 0;
}

/* Every event has its id in the same place. As in perf, an unknown id means the first event. */
static size_t event_of(const struct codec *codec, uint64_t id)
{
	const struct event_id *found =
		codec->id_count ? bsearch(&(struct event_id){ id }, codec->ids, codec->id_count,
					  sizeof(*found), compare_ids)
				: nullptr;

	return found ? found->event : 0;
}

bool codec_decode_sample(const struct codec *codec, const struct perf_event_header *record,
			 struct sample *sample)
{
	size_t event = event_of(codec, word_at(record, codec->layouts->sample.id));
	const struct places *places = &codec->layouts[event].sample;
	uint64_t thread = word_at(record, places->thread);

	*sample = (struct sample){
		.time = word_at(record, places->time),
		.address = word_at(record, places->address),
		.pid = (uint32_t)thread,
		.tid = thread >> 32,
		.event = event,
		.in_kernel =
			(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
		.record = record,
	};
	return record->size / WORD > places->count;
}

static const struct places *trailer_of(const struct codec *codec,
				       const struct perf_event_header *record)
{
	const struct places *first = &codec->layouts->trailer;

	return &codec->layouts[event_of(codec, trailer_word(record, first, first->id))].trailer;
}

uint64_t codec_time(const struct codec *codec, const struct perf_event_header *record)
{
	const struct places *trailer = trailer_of(codec, record);

	return trailer_word(record, trailer, trailer->time);
}

struct sample codec_decode_trailer(const struct codec *codec,
				   const struct perf_event_header *record)
{
	const struct places *trailer = trailer_of(codec, record);
	uint64_t thread = trailer_word(record, trailer, trailer->thread);

	return (struct sample){ .time = codec_time(codec, record),
				.pid = thread,
				.tid = thread >> 32 };
}

void codec_finish_record(const struct codec *codec, struct buffer *out, uint32_t pid, uint32_t tid,
			 uint64_t time)
{
	const struct places *places = &codec->layouts->trailer;
	uint64_t words[ARRAY_SIZE(trailer_order)] = {};

	words[places->thread] = (uint64_t)tid << 32 | pid;
	words[places->time] = time;
	words[places->id] = codec->first_id;
	buffer_add(out, words + 1, places->count * WORD);
	((struct perf_event_header *)out->data)->size = out->size;
}

/* A place in a record. Past its end, it stays there and reads zeros. */
struct cursor {
	const uint64_t *words;
	size_t at, end;
	bool overran;
};

static const uint64_t *pass(struct cursor *cursor, uint64_t count)
{
	cursor->overran |= count > cursor->end - cursor->at;
	return cursor->words + TAKE(cursor->at, cursor->overran ? cursor->end : cursor->at + count);
}

static uint64_t next_word(struct cursor *cursor)
{
	const uint64_t *word = pass(cursor, 1);

	return cursor->overran ? 0 : *word;
}

static void pass_counts(struct cursor *cursor, uint64_t format)
{
	uint64_t members = format & PERF_FORMAT_GROUP ? next_word(cursor) : 1;

	pass(cursor, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						    PERF_FORMAT_TOTAL_TIME_RUNNING)));
	pass(cursor,
	     MIN(members, UINT16_MAX) *
		     (1 + __builtin_popcountll(format & (PERF_FORMAT_ID | READ_FORMAT_LOST))));
}

/* Its size takes half a word. */
static void decode_raw(struct cursor *cursor, struct sample_body *body)
{
	body->raw = (const uint8_t *)(cursor->words + cursor->at) + sizeof(uint32_t);
	body->raw_size = (uint32_t)next_word(cursor);
	pass(cursor, (body->raw_size + sizeof(uint32_t) - 1) / WORD);
}

static void pass_branches(struct cursor *cursor, uint64_t kinds)
{
	uint64_t count = next_word(cursor);

	pass(cursor, !!(kinds & PERF_SAMPLE_BRANCH_HW_INDEX));
	pass(cursor, MIN(count, UINT16_MAX) * (BRANCH_WORDS + !!(kinds & BRANCH_COUNTERS)));
}

/* A dump is its size, its room, and how much of that is filled. */
static void decode_dump(struct cursor *cursor, struct sample_body *body)
{
	uint64_t size = next_word(cursor);

	body->stack = (const uint8_t *)pass(cursor, size / WORD);
	body->stack_size = size ? next_word(cursor) : 0;
	body->stack_size = MIN(body->stack_size, size - size % WORD);
}

bool codec_decode_body(const struct codec *codec, const struct sample *sample,
		       struct sample_body *body)
{
	const struct layout *layout = &codec->layouts[sample->event];
	const struct perf_event_attr *attr = &layout->attr;
	struct cursor cursor = { (const uint64_t *)sample->record, 0, sample->record->size / WORD };
	uint64_t type = attr->sample_type;

	*body = (struct sample_body){ .register_mask = attr->sample_regs_user };
	pass(&cursor, 1 + layout->sample.count + !!(type & PERF_SAMPLE_STREAM_ID) +
			      !!(type & PERF_SAMPLE_CPU));
	body->period = type & PERF_SAMPLE_PERIOD ? next_word(&cursor) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		pass_counts(&cursor, attr->read_format);
	body->chain_at = cursor.at;
	body->chain.count = type & PERF_SAMPLE_CALLCHAIN ? next_word(&cursor) : 0;
	body->chain.values = pass(&cursor, body->chain.count);
	body->chain_end = cursor.at;
	if (type & PERF_SAMPLE_RAW)
		decode_raw(&cursor, body);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		pass_branches(&cursor, attr->branch_sample_type);
	body->registers_at = cursor.at;
	body->abi = type & PERF_SAMPLE_REGS_USER ? next_word(&cursor) : 0;
	body->registers = pass(&cursor, body->abi ? __builtin_popcountll(body->register_mask) : 0);
	body->stack_at = cursor.at;
	if (type & PERF_SAMPLE_STACK_USER)
		decode_dump(&cursor, body);
	body->stack_end = cursor.at;
	body->weight = type & PERF_SAMPLE_WEIGHT ? next_word(&cursor) : 0;
	return !cursor.overran;
}

static void copy_words(struct buffer *out, const struct sample *sample, size_t first, size_t end)
{
	buffer_add(out, (const uint64_t *)sample->record + first, (end - first) * WORD);
}

/* Adds the registers of `kept`, and zeros for the others of `present`. */
static void add_registers(struct buffer *out, const struct sample_body *body, uint64_t present,
			  uint64_t kept)
{
	const uint64_t *value = body->registers;

	buffer_add_u64(out, body->abi);
	for (uint64_t mask = body->abi ? body->register_mask : 0; mask; mask &= mask - 1, value++) {
		if (present & mask & -mask)
			buffer_add_u64(out, kept & mask & -mask ? *value : 0);
	}
}

static void add_dump(struct buffer *out, const uint8_t *stack, size_t size)
{
	buffer_add_u64(out, roundup(size, WORD));
	buffer_add(out, stack, size);
	buffer_add_zeros(out, -size % WORD);
	if (size)
		buffer_add_u64(out, size);
}

static void finish_sample(struct buffer *out, const struct sample *sample,
			  const struct sample_body *body)
{
	copy_words(out, sample, body->stack_end, sample->record->size / WORD);
	((struct perf_event_header *)out->data)->size = out->size;
}

void codec_encode_chain(const struct sample *sample, const struct sample_body *body,
			struct words_view user_chain, uint64_t registers, struct buffer *out)
{
	size_t others = sample->record->size / WORD - (body->stack_end - body->stack_at);
	struct words_view kernel_chain = body->chain;

	chain_split(&kernel_chain);
	user_chain.count = MIN(user_chain.count, RECORD_MAX_SIZE / WORD - others - 1);
	out->size = 0;
	copy_words(out, sample, 0, body->chain_at);
	buffer_add_u64(out, kernel_chain.count + !!user_chain.count + user_chain.count);
	buffer_add(out, kernel_chain.values, kernel_chain.count * WORD);
	if (user_chain.count)
		buffer_add_u64(out, PERF_CONTEXT_USER);
	buffer_add(out, user_chain.values, user_chain.count * WORD);
	copy_words(out, sample, body->chain_end, body->registers_at);
	if (registers)
		add_registers(out, body, registers, registers);
	finish_sample(out, sample, body);
}

void codec_encode_dump(const struct sample *sample, const struct sample_body *body,
		       const uint8_t *stack, size_t size, uint64_t registers, struct buffer *out)
{
	out->size = 0;
	copy_words(out, sample, 0, body->registers_at);
	if (body->stack_at > body->registers_at)
		add_registers(out, body, UINT64_MAX, registers);
	add_dump(out, stack, size);
	finish_sample(out, sample, body);
}

void codec_encode_wait(const struct event *event, const struct sample *sample,
		       const struct sample_body *body, struct buffer *out)
{
	const uint16_t mode = sample->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	const uint64_t head[] = { *event->ids, sample->address,
				  (uint64_t)sample->tid << 32 | sample->pid, sample->time };

	out->size = 0;
	buffer_add(out, &(struct perf_event_header){ PERF_RECORD_SAMPLE, mode }, WORD);
	buffer_add(out, head, sizeof(head));
	buffer_add_u64(out, body->period);
	buffer_add_u64(out, body->chain.count + !!body->chain.count);
	if (body->chain.count)
		buffer_add_u64(out, PERF_CONTEXT_KERNEL);
	buffer_add(out, body->chain.values, body->chain.count * WORD);
	add_registers(out, body, UINT64_MAX, UINT64_MAX);
	add_dump(out, body->stack, MIN(body->stack_size, RECORD_MAX_SIZE - out->size - 4 * WORD));
	buffer_add_u64(out, body->weight);
	((struct perf_event_header *)out->data)->size = out->size;
}
