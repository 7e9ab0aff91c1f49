/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Where each field of a sample lies, and each of the trailer that ends other records. That follows
 * from the attr of the record's own event, and no other file knows it.
 */
#pragma once

#include "base/buffer.h"
#include "model/event.h"
#include "model/sample.h"

/* It does not change, so threads can share it. */
struct codec {
	struct layout *layouts; /* one for each event */
	size_t event_count;
	struct event_id *ids; /* sorted; grown by APPEND */
	size_t id_count;
	uint64_t first_id; /* the records that bidrec makes itself belong to the first event */
};

/* There must be an event. */
void codec_init(struct codec *codec, const struct event_list *events);
void codec_free(struct codec *codec);

/* Reads the fields that come before all of variable size. False if the record is too short. */
bool codec_decode_sample(const struct codec *codec, const struct perf_event_header *record,
			 struct sample *sample);

/* The time in the trailer of one of the kernel's other records, or 0 if it has none. */
uint64_t codec_time(const struct codec *codec, const struct perf_event_header *record);

/* The same with the thread. */
struct sample codec_decode_trailer(const struct codec *codec,
				   const struct perf_event_header *record);

/* Adds the trailer to the record in `out`, and sets its size. */
void codec_finish_record(const struct codec *codec, struct buffer *out, uint32_t pid, uint32_t tid,
			 uint64_t time);

/* Reads the rest. False if the record is too short for it. */
bool codec_decode_body(const struct codec *codec, const struct sample *sample,
		       struct sample_body *body);

/* These two replace the contents of `out` with a changed copy of a sample that has a stack dump. */

/* In place of the dump it has the user part of its chain, and only the registers of a mask. */
void codec_encode_chain(const struct sample *sample, const struct sample_body *body,
			struct words_view user_chain, uint64_t registers, struct buffer *out);

/* It has another dump, no longer than need be, and zeros for the registers outside a mask. */
void codec_encode_dump(const struct sample *sample, const struct sample_body *body,
		       const uint8_t *stack, size_t size, uint64_t registers, struct buffer *out);

/* A sample of the event that `times_waits`. The body's chain is the kernel's, with no mark. */
void codec_encode_wait(const struct event *event, const struct sample *sample,
		       const struct sample_body *body, struct buffer *out);
