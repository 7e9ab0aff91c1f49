/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Holds the samples that wait for rules, and gets those: a binary's CFI from the agent, and its
 * rules from the rule server. It is for the event loop alone.
 */
#pragma once

#include "record/sample_writer.h"
#include "unwind/rule_client.h"

struct deferred;

/* Samples end up in `stream`. */
struct deferred *deferred_create(struct stack_context *context, struct stream *stream,
				 struct rule_client *client);

/* No call to the agent may be open. */
void deferred_destroy(struct deferred *deferred);

/* Takes over a list of samples, whose spaces must still last. It is left empty. */
void deferred_take(struct deferred *deferred, struct deferred_sample **samples);

/* Writes a sample, or holds a copy. */
void deferred_add(struct deferred *deferred, const struct perf_event_header *record,
		  const struct address_space *space);

/*
 * Writes the samples whose rules have come, and asks for more. Those that have waited since before
 * `overdue` are written as they are. It takes such turns at its own pace, unless `at_once`. Returns
 * when the next is due, or NEVER.
 */
uint64_t deferred_advance(struct deferred *deferred, uint64_t overdue, bool at_once);

/* The samples' waiting so far does not count. */
void deferred_wait_afresh(struct deferred *deferred);

/* The time of the oldest sample that waits, or NEVER. */
uint64_t deferred_oldest(const struct deferred *deferred);
