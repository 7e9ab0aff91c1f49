// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/fork.h"

#define AGENT_SOCKET 3
#define EXIT_TIMEOUT_MS 500

/* The agent answers one device's requests in order. */
struct device {
	struct device *prev, *next;
	uint32_t number;
	struct call *calls;
	uint64_t last_heard;
	bool silent; /* it timed out, and gets no more requests until it answers */
	uint64_t first_unanswered;
};

struct channel {
	int socket;
	pid_t agent;
	struct device *devices; /* only those with open calls, or silent */
	struct reply *reply;
};

/* The agent keeps none of the recorder's descriptors: if it is left behind, no pipe stays open. */
static void become_agent(int socket, const struct agent_settings *settings)
{
	prctl(PR_SET_NAME, "bidrec-agent");
	dup2(socket, AGENT_SOCKET);
	closefrom(AGENT_SOCKET + 1);
	for (int null = open("/dev/null", O_RDWR), fd = 0; fd < AGENT_SOCKET; fd++) {
		if (dup2(null, fd) < 0)
			dup2(AGENT_SOCKET, fd);
	}
	agent_run(AGENT_SOCKET, settings);
}

struct error *channel_create(const struct agent_settings *settings, struct channel **out)
{
	int socket;
	pid_t agent;

	TRY(fork_connected(SOCK_SEQPACKET, &agent, &socket));
	if (!agent)
		become_agent(socket, settings);
	*out = NEW(struct channel);
	**out = (struct channel){ socket, agent, .reply = must(malloc(MESSAGE_MAX)) };
	return NULL;
}

/* So that its CPU time counts as the recorder's. Even its exit can hang, closing a file. */
static void reap(pid_t agent)
{
	AUTO_CLOSE int pidfd = (int)syscall(SYS_pidfd_open, agent, 0);

	if (pidfd >= 0)
		poll(&(struct pollfd){ pidfd, POLLIN }, 1, EXIT_TIMEOUT_MS);
	waitpid(agent, NULL, WNOHANG);
}

void channel_destroy(struct channel *channel)
{
	if (!channel)
		return;
	while (channel->devices)
		free(TAKE(channel->devices, channel->devices->next));
	close(channel->socket);
	if (channel->agent)
		reap(channel->agent);
	free(channel->reply);
	free(channel);
}

int channel_fd(const struct channel *channel)
{
	return channel->socket;
}

static bool transmit(const struct channel *channel, const struct request *request)
{
	return send(channel->socket, request, sizeof(*request) + strlen(request->path) + 1,
		    MSG_NOSIGNAL) > 0;
}

void channel_send(struct channel *channel, const struct request *request, struct call *call)
{
	struct device *device;

	DL_SEARCH_SCALAR(channel->devices, device, number, request->file.device);

	bool sent = !(device && device->silent) && transmit(channel, request);

	if (!call)
		return;
	if (!sent) {
		call->done(call, NULL);
		return;
	}
	if (!device) {
		device = NEW(struct device);
		*device = (struct device){ .number = request->file.device,
					   .last_heard = clock_now() };
		DL_APPEND(channel->devices, device);
	}
	call->token = request->token;
	DL_APPEND(device->calls, call);
}

static void complete_first(struct device *device, const struct reply *reply)
{
	struct call *call = device->calls;

	DL_DELETE(device->calls, call);
	call->done(call, reply);
}

static void deliver(struct channel *channel, const struct reply *reply)
{
	for (struct device *device = channel->devices; device; device = device->next) {
		if (device->silent && reply->token == device->first_unanswered)
			device->silent = false;
		if (device->calls && device->calls->token == reply->token) {
			device->last_heard = clock_now();
			complete_first(device, reply);
			return;
		}
	}
}

void channel_poll(struct channel *channel)
{
	struct device *device, *following;
	ssize_t size = -1;

	while (channel->devices &&
	       (size = recv(channel->socket, channel->reply, MESSAGE_MAX, MSG_DONTWAIT)) > 0)
		deliver(channel, channel->reply);
	DL_FOREACH_SAFE(channel->devices, device, following) {
		if (device->calls &&
		    (!size || clock_now() >= device->last_heard + ANSWER_TIMEOUT)) {
			device->silent = true;
			device->first_unanswered = device->calls->token;
			while (device->calls)
				complete_first(device, NULL);
		}
		if (!device->calls && !device->silent) {
			DL_DELETE(channel->devices, device);
			free(device);
		}
	}
}

uint64_t channel_deadline(const struct channel *channel)
{
	uint64_t due = NEVER;

	for (const struct device *device = channel->devices; device; device = device->next)
		due = device->calls ? MIN(due, device->last_heard + ANSWER_TIMEOUT) : due;
	return due;
}

void channel_close(struct channel *channel)
{
	shutdown(channel->socket, SHUT_WR);
}

struct agent_report channel_wait(struct channel *channel)
{
	const struct reply *reply = channel->reply;

	while (recv(channel->socket, channel->reply, MESSAGE_MAX, 0) > 0) {
		if (reply->token)
			continue;
		if (!reply->report.finished)
			channel->agent = 0;
		return reply->report;
	}
	return (struct agent_report){ 0 };
}
