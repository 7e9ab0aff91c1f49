/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes a sample as its event asks: as it is, or with its stack dump cut, pruned or unwound. */
#pragma once

#include "output/stream.h"
#include "record/jit_samples.h"
#include "record/stack_counts.h"
#include "unwind/rule_cache.h"

#define USUAL_STACK (6 * KIB)

/* What the threads that write samples share. Only the event loop changes the rules. */
struct stack_context {
	const struct event_list *events;
	const struct codec *codec;
	pthread_rwlock_t lock;
	struct rule_cache rules;
	struct stack_counts counts;
	struct jit_samples jit;
};

void stack_context_init(struct stack_context *context, const struct event_list *events,
			const struct codec *codec);
void stack_context_free(struct stack_context *context);

/* A sample that waits for a rule. */
struct deferred_sample {
	struct deferred_sample *prev, *next;
	struct address_space space; /* becomes a snapshot in the event loop */
	struct binary *binary;	    /* in that space */
	uint64_t offset, time, retries;
	uint64_t since;			   /* it has waited for rules */
	struct perf_event_header record[]; /* without the unfilled part of its dump */
};

/* NULL if it is not known yet. */
const struct rule *find_cached_rule(const struct rule_cache *rules, struct binary *binary,
				    uint64_t offset);

struct sample_writer;

/* Each thread has its own. */
struct sample_writer *sample_writer_create(struct stack_context *context, struct stream *stream);
void sample_writer_destroy(struct sample_writer *writer);

/* Says that many samples with stack dumps are about to come. */
void sample_writer_begin_batch(struct sample_writer *writer);

/* Returns NULL, or if it must wait, a newly allocated copy. */
struct deferred_sample *sample_writer_add(struct sample_writer *writer,
					  const struct perf_event_header *record,
					  const struct address_space *space);

/* Returns whether it was written. If it `may_wait` and must, it says anew for what. */
bool sample_writer_retry(struct sample_writer *writer, struct deferred_sample *deferred,
			 bool may_wait);
