// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/agent.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/proc.h"
#include "binary/keep.h"
#include "binary/lanes.h"
#include "binary/moved_text.h"
#include "binary/shelf.h"

/* Copies have lanes of their own, so that no id waits behind one. */
#define COPY_LANE (1ULL << 32)

struct agent {
	int socket;
	struct stores stores;
	struct lanes *lanes;
	struct shelf *shelf;
	atomic_ullong progress;
};

struct task {
	struct job job;
	struct agent *agent;
	struct request *request;
	struct located *located;
};

static void free_task(struct task **task)
{
	if (!*task)
		return;
	if ((*task)->located)
		located_close((*task)->located);
	free((*task)->located);
	free((*task)->request);
	free(*task);
}

static void answer(const struct agent *agent, const struct reply *reply, const char *copy_path)
{
	AUTO_BUFFER struct buffer message = { 0 };

	buffer_add(&message, reply, sizeof(*reply));
	buffer_add(&message, copy_path, strlen(copy_path) + 1);
	send(agent->socket, message.data, message.size, MSG_NOSIGNAL);
}

static bool path_misleads(const char *path, const struct located *located)
{
	struct stat status;

	return located->base || stat(path, &status) || status.st_dev != located->status.st_dev ||
	       status.st_ino != located->status.st_ino;
}

static void open_file(struct agent *agent, const struct request *request)
{
	AUTO_LOCATED struct located located = { .fd = -1 };
	AUTO_FREE char *copy_path = NULL;
	bool known = request->id.size;

	if (known && !keep_is_needed(&agent->stores, &request->id, request->file.size))
		return;
	locate(request, &located);

	struct reply reply = { request->token, located.outcome, .base = located.base };

	if (located.outcome == OUTCOME_ID_FROM_LOADER)
		reply.id = located.elf.id;
	if (located.outcome == OUTCOME_NO_NOTE) {
		reply.path_misleads = path_misleads(request->path, &located);
		copy_path = keep_copy_path(&agent->stores, request, &located, reply.path_misleads);
	}
	if (!known)
		answer(agent, &reply, copy_path && strlen(copy_path) < PATH_MAX ? copy_path : "");
	if (request->hold && located.fd >= 0 &&
	    (copy_path || known ||
	     (reply.id.size && keep_is_needed(&agent->stores, &reply.id, located.elf.size))))
		shelf_put(agent->shelf, request->token, &located);
}

/* A JIT writes its map until it ends, and by then its mount namespace may have no other way in. */
static void open_jit_folder(struct agent *agent, const struct request *request)
{
	AUTO_FREE char *path = format("/proc/%u/root/tmp", request->pid);
	long own_pid = proc_status((pid_t)request->pid, "NSpid", true);
	struct located folder = { .fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC),
				  .base = own_pid };

	if (folder.fd >= 0 && own_pid > 0)
		shelf_put(agent->shelf, request->token, &folder);
	located_close(&folder);
}

static void compare(const struct agent *agent, const struct request *request)
{
	AUTO_LOCATED struct located located;
	struct reply reply = { request->token };

	locate(request, &located);
	if (located.fd >= 0)
		reply.matched = moved_text_match(request, &located);
	answer(agent, &reply, "");
}

static void run_copy(struct job *job)
{
	AUTO(free_task) struct task *task = (struct task *)job;
	const struct stores *stores = &task->agent->stores;
	const struct request *request = task->request;
	struct located *located = task->located;

	if (request->subject == SUBJECT_KERNEL) {
		keep_kernel(stores, &request->id);
	} else if (request->subject == SUBJECT_VDSO) {
		keep_vdso(stores, &request->id);
	} else if (request->subject == SUBJECT_FILE) {
		keep_file(stores, request, located);
	} else {
		if (located->fd < 0)
			*located = (struct located){ .fd = open("/tmp", O_PATH | O_CLOEXEC),
						     .base = request->pid };
		keep_jit_map(stores, located->fd, (long)located->base, request->pid);
	}
}

/* Returns whether there is something to copy. */
static bool fetch(struct task *task)
{
	struct agent *agent = task->agent;
	const struct request *request = task->request;

	task->located = NEW(struct located);
	shelf_take(agent->shelf, request->token, task->located);
	if (request->operation == OP_RELEASE)
		return false;
	if (request->subject != SUBJECT_FILE || task->located->fd >= 0)
		return true;
	if (request->id.size && !keep_is_needed(&agent->stores, &request->id, request->file.size))
		return false;
	locate(request, task->located);
	return true;
}

static void run_request(struct job *job)
{
	AUTO(free_task) struct task *task = (struct task *)job;
	struct agent *agent = task->agent;
	const struct request *request = task->request;

	if (request->operation == OP_COMPARE) {
		compare(agent, request);
	} else if (request->operation == OP_OPEN) {
		(request->subject == SUBJECT_FILE ? open_file : open_jit_folder)(agent, request);
	} else if (fetch(task)) {
		task->job.run = run_copy;
		if (!lanes_add(agent->lanes, COPY_LANE | request->file.device, &task->job))
			run_copy(&task->job);
		task = NULL;
	}
}

static void accept_request(struct agent *agent, const struct request *request, size_t size)
{
	AUTO(free_task) struct task *task = NEW(struct task);

	*task = (struct task){ { .run = run_request },
			       agent,
			       memcpy(must(malloc(size)), request, size) };
	/* A request that is dropped here is one that the recorder times out. */
	if (lanes_add(agent->lanes, request->file.device, &task->job))
		task = NULL;
}

static void finish(struct agent *agent)
{
	struct reply reply = { .report.finished = !lanes_wait(agent->lanes, ANSWER_TIMEOUT) };
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	reply.report.peak_memory = usage.ru_maxrss * KIB;

	for (int role = 0; role < STORE_ROLES; role++) {
		if (agent->stores.by_role[role])
			reply.report.stores[role] = store_totals(agent->stores.by_role[role]);
	}
	answer(agent, &reply, "");
}

void agent_run(int socket, const struct agent_settings *settings)
{
	struct agent *agent = NEW(struct agent);
	struct request *request = must(malloc(MESSAGE_MAX));
	ssize_t size;

	agent->socket = socket;
	agent->lanes = lanes_create(&agent->progress);
	agent->shelf = shelf_create();
	for (int role = 0; role < STORE_ROLES; role++) {
		if (settings->directories[role])
			agent->stores.by_role[role] =
				store_create(settings->directories[role], settings->owner,
					     settings->store_limit, &agent->progress);
	}
	while ((size = recv(socket, request, MESSAGE_MAX, 0)) > 0)
		accept_request(agent, request, size);
	/* If the recorder was killed, what it had asked for is still worth storing. */
	finish(agent);
	_exit(0);
}
