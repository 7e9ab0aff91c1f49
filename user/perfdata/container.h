/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What surrounds the data. A finished file is: the header, the data, the feature index, the
 * features. The attrs and their ids lie between the header and the data.
 */
#pragma once

#include "base/buffer.h"
#include "model/event.h"
#include "perfdata/format.h"

/* The encoded sections of the features that are present. A zeroed one has none. */
struct features {
	bool present[FEATURE_BITS];
	struct buffer sections[FEATURE_BITS];
};

void features_free(struct features *features);

/* Marks a feature present and returns its section, emptied. */
struct buffer *features_begin(struct features *features, int id);

/* Adds the first PERFDATA_ATTR_SIZE bytes of an event's attr, with that as its size. */
void container_add_attr(struct buffer *out, const struct event *event);

/* Fills `header` for a file with no data yet, and adds all that precedes the data to `out`. */
void container_head(const struct event_list *events, struct file_header *header,
		    struct buffer *out);

/* Adds what follows the data of `header` to `out`, and sets the header's feature bits. */
void container_tail(const struct features *features, struct file_header *header,
		    struct buffer *out);

/* Adds the start of a pipe: its header and a record for each attr. */
void container_pipe_head(const struct event_list *events, struct buffer *out);

/* Adds the features as records, the form that they have in a pipe. */
void container_feature_records(const struct features *features, struct buffer *out);

/* Adds the empty feature that tells perf that a pipe has no more. */
void container_end_features(struct buffer *out);

void features_add_string(struct buffer *out, const char *text);
