/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A thread that does one output's I/O, so that a slow disk or reader never holds up its caller.
 * After a write fails it does no more, and what it wrote before stays readable.
 */
#pragma once

#include "base/buffer.h"
#include "base/user.h"
#include "output/destination.h"
#include "perfdata/format.h"

enum sink_order {
	SINK_DATA,    /* whole records; a file's header is told of them once they are written */
	SINK_TAIL,    /* a file's final header, then what follows its data */
	SINK_PUBLISH, /* see destination_publish() */
	SINK_RENAME,  /* a path for the finished file */
	SINK_REMOVE,  /* the path of an earlier file */
	SINK_NEXT,    /* a file's header, then all else that it starts with */
	SINK_END,
};

struct sink_settings {
	struct destination *destination;
	int part_fd; /* in a directory, the file to append to; the sink owns it */
	const struct user *owner;
	bool compressed;
	uint64_t backlog_limit;
	int failure_fd; /* an eventfd to raise when a write fails */
};

struct sink;

/* `head` is written before this returns. For a file, it starts with the header. */
[[nodiscard]] struct error *sink_create(const struct sink_settings *settings, const void *head,
					size_t size, struct sink **sink);

/* Says that no more orders come, and returns whether all are carried out by the deadline. */
bool sink_wait(struct sink *sink, uint64_t deadline);

/* The bytes of the orders that have been carried out. */
uint64_t sink_delivered(const struct sink *sink);

/* Waits until all orders are carried out, and returns the first failure. */
[[nodiscard]] struct error *sink_destroy(struct sink *sink);

/* The first copies the data. The second takes over the buffer, and leaves it empty. */
void sink_send(struct sink *sink, enum sink_order order, const void *data, size_t size);
void sink_give(struct sink *sink, enum sink_order order, struct buffer *data);

bool sink_is_full(const struct sink *sink);
