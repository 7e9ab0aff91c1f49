/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The recorder's end of the line to the agent. It never waits for a file system. */
#pragma once

#include "base/error.h"
#include "binary/agent.h"

/* A request that expects a reply. Its owner keeps it in place until `done` has been called. */
struct call {
	struct call *prev, *next;
	uint64_t token;
	/* `reply` is NULL if the file system did not answer. */
	void (*done)(struct call *call, const struct reply *reply);
};

struct channel;

/* Starts the agent. The caller must have no other thread yet. */
MUST_CHECK struct error *channel_create(const struct agent_settings *settings,
					struct channel **channel);
void channel_destroy(struct channel *channel);

/* Readable when there are replies. */
int channel_fd(const struct channel *channel);

/* `call` is NULL for a request that has no reply. */
void channel_send(struct channel *channel, const struct request *request, struct call *call);

/* Completes the calls that are answered or overdue. */
void channel_poll(struct channel *channel);

/* When the first open call will be overdue, or NEVER if there is none. */
uint64_t channel_deadline(const struct channel *channel);

/* Tells the agent that no more is coming. No call may be open. */
void channel_close(struct channel *channel);

/* Waits until the stores are complete, or the agent gives up. */
struct agent_report channel_wait(struct channel *channel);
