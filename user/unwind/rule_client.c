// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/rule_client.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/fork.h"
#include "base/io.h"

#define EXIT_TIMEOUT_MS 500
/* After so many deaths there is no other server, and stacks go by frame pointers. */
#define MAX_DEATHS 64

struct rule_client {
	struct server_process server;
	struct rule_server_state *state;
	uint64_t killers[MAX_DEATHS]; /* the keys that servers died at */
	size_t deaths;
	bool is_asking;
	size_t answer_size;
	uint64_t answer[MAX_RULE_ANSWER / sizeof(uint64_t)];
};

static void serve(int socket, void *state)
{
	rule_server_run(socket, state);
}

static struct error *start_server(struct rule_client *client)
{
	return fork_server(&client->server, "bidrec-rules", serve, client->state);
}

struct error *rule_client_create(struct rule_client **out)
{
	struct rule_client *client = NEW(struct rule_client);

	client->server.socket = -1;
	client->state = shared_memory(sizeof(*client->state));

	struct error *error = start_server(client);

	if (error)
		rule_client_destroy(client);
	else
		*out = client;
	return error;
}

uint64_t rule_client_destroy(struct rule_client *client)
{
	if (!client)
		return 0;
	if (client->server.socket >= 0) {
		close_fd(&client->server.socket);
		if (client->is_asking)
			kill(client->server.pid, SIGKILL);
		server_reap(&client->server, EXIT_TIMEOUT_MS);
	}

	uint64_t peak = client->state->peak_memory;

	munmap(client->state, sizeof(*client->state));
	free(client);
	return peak;
}

int rule_client_fd(const struct rule_client *client)
{
	return client->server.socket;
}

bool rule_client_load(struct rule_client *client, uint64_t key, int fd)
{
	for (size_t i = 0; i < client->deaths; i++)
		fd = client->killers[i] == key ? -1 : fd;
	return send_message(client->server.socket, &key, sizeof(key), MSG_DONTWAIT, fd) > 0 ||
	       errno != EAGAIN;
}

bool rule_client_is_asking(const struct rule_client *client)
{
	return client->is_asking;
}

static void answer_with_none(struct rule_client *client, const struct rule_query *queries,
			     size_t count)
{
	struct answer {
		struct rule_row row;
		char rule[sizeof(struct rule)];
	} *answers = (void *)client->answer;

	for (size_t i = 0; i < count; i++)
		answers[i] = (struct answer){ { queries[i].key, queries[i].offset, RULE_BLOCK } };
	client->answer_size = count * sizeof(*answers);
}

void rule_client_ask(struct rule_client *client, const struct rule_query *queries, size_t count)
{
	if (client->server.socket < 0)
		answer_with_none(client, queries, count);
	client->is_asking = send_message(client->server.socket, queries, count * sizeof(*queries),
					 MSG_DONTWAIT, -1) > 0 ||
			    errno != EAGAIN;
}

static void replace_server(struct rule_client *client)
{
	close_fd(&client->server.socket);
	server_reap(&client->server, 0);
	client->killers[client->deaths++] = atomic_exchange(&client->state->working_on, 0);
	if (client->deaths < MAX_DEATHS)
		error_destroy(start_server(client));
}

bool rule_client_receive(struct rule_client *client)
{
	if (!client->is_asking || client->server.socket < 0)
		return TAKE(client->is_asking, false);

	ssize_t size =
		recv(client->server.socket, client->answer, sizeof(client->answer), MSG_DONTWAIT);

	if (size < 0 && errno == EAGAIN)
		return false;
	if (size <= 0)
		replace_server(client);
	client->answer_size = MAX(size, 0);
	client->is_asking = false;
	return true;
}

void rule_client_take(struct rule_client *client, struct rule_cache *cache,
		      void (*lacks)(void *context, uint64_t key), void *context)
{
	const char *at = (const char *)client->answer, *end = at + TAKE(client->answer_size, 0);

	while ((size_t)(end - at) >= sizeof(struct rule_row) + sizeof(struct rule)) {
		const struct rule_row *row = (const void *)at;
		const struct rule *rule = (const void *)(row + 1);

		if (rule->item_count > RULE_MAX_ITEMS ||
		    rule_size(rule) > (size_t)(end - (const char *)rule))
			return;
		if (rule->kind < RULE_KINDS)
			rule_cache_add(cache, row->key, row->offset, row->size, rule);
		else
			lacks(context, row->key);
		at = (const char *)rule + rule_size(rule);
	}
}
