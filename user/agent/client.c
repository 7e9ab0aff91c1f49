// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/client.h"

#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/fork.h"
#include "base/io.h"

#define EXIT_TIMEOUT_MS 500

/* A file that kills each agent takes only the calls of its moment with it. */
#define MAX_ATTEMPTS 3

/* The calls that are about one file system. */
struct queue {
	struct queue *prev, *next;
	uint32_t number;
	size_t calls;
	uint64_t last_heard, progress;
	bool silent; /* it timed out, and gets no more requests until it answers */
};

struct client {
	const struct agent_settings *settings;
	struct agent_state *state;
	struct server_process agent;
	int epoll_fd;	      /* stays the same from one agent to the next */
	struct queue *queues; /* only those with open calls, or silent */
	struct call *calls, *unsent;
	struct reply *reply;
	uint64_t deaths;
	bool has_refusals, gave_up;
};

static void serve(int socket, void *context)
{
	const struct client *client = context;

	agent_run(socket, client->settings, client->state);
}

static struct error *start_agent(struct client *client)
{
	TRY(fork_server(&client->agent, "bidrec-agent", serve, client));
	return watch_edges(client->epoll_fd, client->agent.socket);
}

struct error *client_create(const struct agent_settings *settings, struct client **out)
{
	struct client *client = NEW(struct client);

	*client = (struct client){ .settings = settings,
				   .state = shared_memory(sizeof(struct agent_state)),
				   .agent.socket = -1,
				   .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
				   .reply = must(malloc(MESSAGE_MAX)) };

	struct error *error = start_agent(client);

	if (error)
		client_destroy(client);
	else
		*out = client;
	return error;
}

static struct queue *find_queue(const struct client *client, uint32_t number)
{
	struct queue *queue;

	DL_SEARCH_SCALAR(client->queues, queue, number, number);
	return queue;
}

struct agent_report client_finish(struct client *client)
{
	struct agent_report report = { .deaths = client->deaths };

	if (client->agent.socket >= 0) {
		/* With a queue left, it is waiting for a file system or still has work. */
		if (!client->queues && !client->gave_up)
			send(client->agent.socket, &(struct request){}, sizeof(struct request),
			     MSG_NOSIGNAL | MSG_DONTWAIT);
		close_fd(&client->agent.socket);
		server_reap(&client->agent,
			    client->queues || client->gave_up ? 0 : EXIT_TIMEOUT_MS);
	}
	report.peak_memory = client->state->peak_memory;
	for (int role = 0; role < STORE_ROLES; role++) {
		report.added[role].files = client->state->stores[role].files;
		report.added[role].bytes = client->state->stores[role].bytes;
	}
	return report;
}

void client_destroy(struct client *client)
{
	if (!client)
		return;
	client_finish(client);
	while (client->queues)
		free(TAKE(client->queues, client->queues->next));
	munmap(client->state, sizeof(*client->state));
	close_fd(&client->epoll_fd);
	free(client->reply);
	free(client);
}

int client_fd(const struct client *client)
{
	return client->epoll_fd;
}

void client_wait(const struct client *client, uint64_t deadline)
{
	poll(&(struct pollfd){ client->agent.socket, POLLIN }, 1, clock_timeout(deadline));
}

static bool transmit(const struct client *client, const struct request *request)
{
	return send_message(client->agent.socket, request,
			    sizeof(*request) + strlen(request->path) + 1, MSG_DONTWAIT,
			    request->operation == OP_NAME_JIT ? request->fd : -1) > 0;
}

static void send_waiting(struct client *client)
{
	while (client->unsent && transmit(client, client->unsent->request)) {
		struct call *call = client->unsent;

		DL_DELETE(client->unsent, call);
		call->prev = nullptr;
	}
}

static uint64_t progress_of(const struct client *client, uint32_t number)
{
	return client->state->progress[number % PROGRESS_COUNTERS];
}

static bool is_refused(const struct client *client, const struct queue *queue)
{
	return queue->silent || client->gave_up || client->agent.socket < 0;
}

void client_call(struct client *client, struct call *call)
{
	uint32_t number = request_queue(call->request);
	struct queue *queue = find_queue(client, number);

	if (!queue) {
		queue = NEW(struct queue);
		queue->number = number;
		DL_APPEND(client->queues, queue);
	}
	if (!queue->calls++) {
		queue->last_heard = clock_now();
		queue->progress = progress_of(client, number);
	}
	call->token = call->request->token;
	call->attempts = 1;
	call->prev = nullptr;
	HASH_ADD(hh, client->calls, token, sizeof(call->token), call);
	if (is_refused(client, queue)) {
		client->has_refusals = true;
	} else {
		DL_APPEND(client->unsent, call);
		send_waiting(client);
	}
}

void client_tell(struct client *client, const struct request *request)
{
	if (!client->unsent)
		transmit(client, request);
}

static void complete(struct client *client, struct call *call, const struct reply *reply)
{
	HASH_DEL(client->calls, call);
	if (call->prev)
		DL_DELETE(client->unsent, call);
	find_queue(client, request_queue(call->request))->calls--;
	call->done(call, reply);
}

static void take_reply(struct client *client, struct call *call, const struct reply *reply)
{
	if (reply->is_early)
		call->done(call, reply);
	else
		complete(client, call, reply);
}

/* Completing a call may add another. */
static void complete_refused(struct client *client)
{
	while (TAKE(client->has_refusals, false)) {
		struct call *call, *following;

		HASH_ITER(hh, client->calls, call, following) {
			if (call->attempts > MAX_ATTEMPTS ||
			    is_refused(client, find_queue(client, request_queue(call->request))))
				complete(client, call, nullptr);
		}
	}
}

static void restart_agent(struct client *client)
{
	close_fd(&client->agent.socket);
	error_destroy(start_agent(client));
	client->unsent = nullptr;
	client->has_refusals = true;
	for (struct call *call = client->calls; call; call = call->hh.next) {
		call->attempts++;
		DL_APPEND(client->unsent, call);
	}
	for (struct queue *queue = client->queues; queue; queue = queue->next) {
		queue->last_heard = clock_now();
		queue->silent = false;
	}
}

static void replace_dead_agent(struct client *client)
{
	client->deaths++;
	server_reap(&client->agent, 0);
	for (int role = 0; role < STORE_ROLES; role++) {
		struct store_state *store = &client->state->stores[role];

		if (!store->stalled)
			store->users = 0;
	}
	restart_agent(client);
}

static void receive(struct client *client)
{
	const struct reply *reply = client->reply;
	struct epoll_event edge;
	struct call *call;
	ssize_t size;
	int fd;

	epoll_wait(client->epoll_fd, &edge, 1, 0);
	while ((size = receive_message(client->agent.socket, client->reply, MESSAGE_MAX,
				       MSG_DONTWAIT, &fd)) > 0) {
		struct queue *queue = find_queue(client, reply->queue);

		HASH_FIND(hh, client->calls, &reply->token, sizeof(reply->token), call);
		if (queue) {
			queue->last_heard = clock_now();
			queue->silent &= call != nullptr;
		}
		client->reply->fd = fd;
		if (call && reply->operation == call->request->operation)
			take_reply(client, call, reply);
		close_fd(&fd);
	}
	if (!size || errno == ECONNRESET)
		replace_dead_agent(client);
}

/* An agent that waits for a store is left to it, and the next does without that store. */
static bool blame_stores(struct client *client)
{
	bool found = false;

	for (int role = 0; role < STORE_ROLES; role++) {
		struct store_state *store = &client->state->stores[role];

		if (store->users && !store->stalled)
			store->stalled = found = true;
	}
	return found;
}

static void check_queue(struct client *client, struct queue *queue)
{
	uint64_t progress = progress_of(client, queue->number);

	if (!queue->calls || queue->silent || clock_now() < queue->last_heard + ANSWER_TIMEOUT)
		return;
	if (TAKE(queue->progress, progress) != progress)
		queue->last_heard = clock_now() - ANSWER_TIMEOUT / 2;
	else if (blame_stores(client))
		restart_agent(client);
	else
		client->has_refusals = queue->silent = true;
}

void client_poll(struct client *client)
{
	struct queue *queue, *following;

	if (!client->queues)
		return;
	if (client->agent.socket >= 0 && !client->gave_up)
		receive(client);
	DL_FOREACH(client->queues, queue)
		check_queue(client, queue);
	complete_refused(client);
	send_waiting(client);
	DL_FOREACH_SAFE(client->queues, queue, following) {
		if (!queue->calls && !queue->silent) {
			DL_DELETE(client->queues, queue);
			free(queue);
		}
	}
}

uint64_t client_deadline(const struct client *client)
{
	uint64_t due = client->has_refusals ? 0
		       : client->unsent	    ? clock_now() + MILLISECOND
					    : NEVER;

	for (const struct queue *queue = client->queues; queue; queue = queue->next)
		due = queue->calls ? MIN(due, queue->last_heard + ANSWER_TIMEOUT) : due;
	return due;
}

void client_give_up(struct client *client)
{
	client->has_refusals = client->gave_up = true;
	client_poll(client);
}
