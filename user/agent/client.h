/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The recorder's end of the line to the agent. It never waits for the agent or for a file system,
 * and it starts another agent when one dies or is stuck in a store.
 */
#pragma once

#include "base/hash.h"

#include "agent/server.h"
#include "base/error.h"

/* A request that expects a reply. Its owner keeps both in place until `done` has been called. */
struct call {
	const struct request *request;
	/* `reply` is NULL if there was no answer. One that `is_early` leaves the call open. */
	void (*done)(struct call *call, const struct reply *reply);

	UT_hash_handle hh;
	struct call *prev, *next; /* while it is not sent */
	uint64_t token;
	int attempts;
};

struct agent_report {
	struct {
		uint64_t files, bytes;
	} added[STORE_ROLES];
	uint64_t peak_memory;
	uint64_t deaths;
};

struct client;

/* Starts the agent. `settings` must last. */
[[nodiscard]] struct error *client_create(const struct agent_settings *settings,
					  struct client **client);
void client_destroy(struct client *client);

/* Readable when there are replies. */
int client_fd(const struct client *client);

/* `done` is never called from here. */
void client_call(struct client *client, struct call *call);

/* Sends a request that has no reply, if that takes no waiting. */
void client_tell(struct client *client, const struct request *request);

/* Completes the calls that are answered or overdue. */
void client_poll(struct client *client);

/* When client_poll() must be called even with no reply, or NEVER if no call is open. */
uint64_t client_deadline(const struct client *client);

/* Waits for a reply, or until a time. */
void client_wait(const struct client *client, uint64_t deadline);

/* Completes every call, now and from now on, with no answer. The agent finishes by itself. */
void client_give_up(struct client *client);

/* Ends the agent. No call may be open. */
struct agent_report client_finish(struct client *client);
