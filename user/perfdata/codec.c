// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/codec.h"

#include "perfdata/format.h"

#define WORD sizeof(uint64_t)

/* The kernel shortens a stack dump that would not fit in a record. */
#define LARGEST_UNSHORTENED (RECORD_MAX_SIZE - 64)

#define AFTER_STACK                                                                                \
	(PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |                \
	 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |                      \
	 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_AUX)

/* Fields of one word each, numbered from 1; 0 for one that is not there. */
struct places {
	uint8_t id, address, thread, time, count;
};

struct layout {
	struct places sample, trailer;
	uint32_t stack_size; /* of a dump that ends the sample */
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
	struct places places = { 0 };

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
	bool ends_in_stack = type & PERF_SAMPLE_STACK_USER && !(type & AFTER_STACK);

	return (struct layout){
		.sample = find_places(type, sample_order),
		.trailer = find_places(attr->sample_id_all ? type : 0, trailer_order),
		.stack_size = ends_in_stack ? attr->sample_stack_user : 0,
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

		codec->layouts[i] = layout_of(&event->attr);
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
	*codec = (struct codec){ 0 };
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
				: NULL;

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

uint64_t codec_time(const struct codec *codec, const struct perf_event_header *record)
{
	const struct places *first = &codec->layouts->trailer;
	const struct places *own =
		&codec->layouts[event_of(codec, trailer_word(record, first, first->id))].trailer;

	return trailer_word(record, own, own->time);
}

void codec_finish_record(const struct codec *codec, struct buffer *out, uint32_t pid, uint32_t tid,
			 uint64_t time)
{
	const struct places *places = &codec->layouts->trailer;
	uint64_t words[ARRAY_SIZE(trailer_order)] = { 0 };

	words[places->thread] = (uint64_t)tid << 32 | pid;
	words[places->time] = time;
	words[places->id] = codec->first_id;
	buffer_add(out, words + 1, places->count * WORD);
	((struct perf_event_header *)out->data)->size = out->size;
}

/* A sample ends with the size of its stack dump, the dump, and how much of it is filled. */
void codec_trim_stack(const struct codec *codec, const struct sample *sample,
		      struct trimmed_sample *trimmed)
{
	const struct perf_event_header *record = sample->record;
	uint64_t *end = (uint64_t *)record + record->size / WORD;
	uint64_t asked = codec->layouts[sample->event].stack_size, filled = end[-1];
	uint64_t *size_field = end - MIN(asked / WORD + 2, record->size / WORD);
	uint64_t kept = roundup(filled, WORD);

	if (!filled || filled >= asked || record->size > LARGEST_UNSHORTENED ||
	    *size_field != asked) {
		trimmed->pieces[0] = (struct iovec){ (void *)record, record->size };
		trimmed->count = 1;
		return;
	}
	*trimmed = (struct trimmed_sample){
		.pieces = { { &trimmed->header, sizeof(trimmed->header) },
			    { (void *)(record + 1),
			      (char *)size_field - (const char *)(record + 1) },
			    { &trimmed->stack_size, WORD },
			    { size_field + 1, kept },
			    { end - 1, WORD } },
		.count = ARRAY_SIZE(trimmed->pieces),
		.header = { record->type, record->misc, record->size - (asked - kept) },
		.stack_size = kept,
	};
}
