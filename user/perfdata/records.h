/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Encodes the records that bidrec makes itself. */
#pragma once

#include "base/buffer.h"
#include "model/event.h"
#include "model/task_event.h"
#include "perfdata/format.h"

/* What ends each record that is not a sample. Such records belong to the first event. */
struct trailer {
	uint64_t sample_type;
	uint64_t id;
};

struct trailer trailer_of(const struct event_list *events);

/* Each of these replaces the contents of `out` with one record. */
void encode_task_event(struct buffer *out, const struct trailer *trailer,
		       const struct task_event *event);
void encode_lost_samples(struct buffer *out, const struct trailer *trailer, uint64_t count,
			 uint64_t time);
void encode_lost_mappings(struct buffer *out, const struct trailer *trailer, uint64_t count,
			  uint64_t time);
