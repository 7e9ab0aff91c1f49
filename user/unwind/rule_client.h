/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The recorder's end of the line to the rule server. It never waits, and trusts no answer. */
#pragma once

#include "base/error.h"
#include "unwind/rule_cache.h"
#include "unwind/rule_server.h"

struct rule_client;

[[nodiscard]] struct error *rule_client_create(struct rule_client **client);

/* Ends the server, and returns the most memory that it had. */
uint64_t rule_client_destroy(struct rule_client *client);

/* Readable when there is an answer; -1 if there is no server. */
int rule_client_fd(const struct rule_client *client);

/* Gives the server a binary's CFI, or -1 if it has none. False if that must be tried again. */
bool rule_client_load(struct rule_client *client, uint64_t key, int fd);

/* Only one message of queries is under way at a time. */
bool rule_client_is_asking(const struct rule_client *client);
void rule_client_ask(struct rule_client *client, const struct rule_query *queries, size_t count);

/* Whether that has been answered, or never will be. Then rule_client_take() must be called. */
bool rule_client_receive(struct rule_client *client);

/* Adds the rules to a cache, and passes on each key that the server must be given first. */
void rule_client_take(struct rule_client *client, struct rule_cache *cache,
		      void (*lacks)(void *context, uint64_t key), void *context);
