/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A queue of messages from one thread to another. What the reader is slow to take moves out of the
 * heap: compressed data into a memfd, and the rest, or too much, into an unlinked temporary file.
 * A third thread moves it, so that a slow disk holds up neither of the two.
 */
#pragma once

#include "base/buffer.h"

#define BACKLOG_HEAP_BUDGET MIB
#define BACKLOG_HEAP_LIMIT (64 * MIB) /* while that thread is behind */
#define BACKLOG_MEMFD_BUDGET (16 * MIB)
#define BACKLOG_DEFAULT_LIMIT GIB

struct backlog;

struct backlog *backlog_create(bool compressed, uint64_t limit);
void backlog_destroy(struct backlog *backlog);

/* Always takes over the buffer. The writer keeps to the limit by asking backlog_is_full(). */
void backlog_put(struct backlog *backlog, int kind, struct buffer *data);
bool backlog_is_full(const struct backlog *backlog);

/* Waits for the next message. Returns its kind, or a negative errno value. */
int backlog_get(struct backlog *backlog, struct buffer *out);
