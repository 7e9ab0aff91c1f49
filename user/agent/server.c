// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/server.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "agent/cfi_copies.h"
#include "agent/identify.h"
#include "agent/jit_names.h"
#include "agent/moved_text.h"
#include "agent/same_file.h"
#include "agent/workqueue.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/io.h"
#include "base/progress.h"

/* Each file system has a second queue for long work, so that no short-lived file waits behind it.
 */
#define SLOW_QUEUE (1ULL << 32)

/* Thousands of data mappings must not keep a program waiting that is about to be deleted. */
#define DATA_QUEUE (SLOW_QUEUE << 1)

/* Nor must a run of windows on one file, past the few that the libraries in an archive make. */
#define FEW_WINDOWS 16

/* None of these opens a file that its permissions deny. They reach map_files, and clone mounts. */
#define KEPT_CAPABILITIES                                                                          \
	(CAPABILITY(CAP_CHECKPOINT_RESTORE) | CAPABILITY(CAP_SYS_ADMIN) |                          \
	 CAPABILITY(CAP_SYS_CHROOT) | CAPABILITY(CAP_SYSLOG))

struct agent {
	int socket;
	struct agent_state *state;
	struct stores stores;
	struct workqueue *workqueue;
	struct staging *staging;
	struct cfi_copies *cfi_copies;
	struct jit_files *jit_files;

	/* The last code to identify, and how many other parts of its file came just before. */
	struct file_key last_file;
	uint64_t last_offset, windows;
};

struct task {
	struct job job;
	struct agent *agent;
	/* Returns whether it has set another step, for the slow queue. */
	bool (*step)(struct task *task);
	struct request *request;
	struct located *located; /* or NULL */
	struct build_id id;
};

static void free_task(struct task *task)
{
	if (task->located)
		located_close(task->located);
	close_fd(&task->request->fd);
	free(task->located);
	free(task->request);
	free(task);
}

static void answer(const struct task *task, struct reply *reply, const char *debug_path)
{
	AUTO_BUFFER struct buffer message = {};

	reply->token = task->request->token;
	reply->operation = task->request->operation;
	reply->queue = request_queue(task->request);
	buffer_add(&message, reply, sizeof(*reply));
	buffer_add(&message, debug_path, strnlen(debug_path, PATH_MAX));
	buffer_add_zeros(&message, 1);
	send_message(task->agent->socket, message.data, message.size, 0,
		     reply->operation == OP_CFI ? reply->fd : -1);
}

static bool continue_with(struct task *task, bool (*step)(struct task *task))
{
	task->step = step;
	return true;
}

static bool is_small(const struct task *task)
{
	return (uint64_t)task->located->file.status.st_size <= LARGEST_IN_MEMORY;
}

static bool stage(struct task *task)
{
	struct staged staged =
		keep_prepare(&task->agent->stores, task->request, &task->id, &task->located->file);

	staging_put(task->agent->staging, task->request->token, &staged);
	return false;
}

static uint64_t prepare_cfi(const struct task *task)
{
	return task->request->unwinds
		       ? cfi_copies_prepare(task->agent->cfi_copies, task->request, task->located)
		       : 0;
}

static bool name_file(struct task *task)
{
	locate_embedded(task->request, task->located);

	struct reply reply = { .cfi_key = prepare_cfi(task) };

	identify(&task->agent->stores, task->request, task->located, &reply);
	answer(task, &reply, "");
	task->id = reply.id;
	return task->request->stage && reply.id.size && task->located->file.fd >= 0 && stage(task);
}

static bool find_file(struct task *task)
{
	task->located = NEW(struct located);
	locate(task->request, task->located);
	if (task->located->file.fd < 0 ||
	    (task->located->outcome != OUTCOME_PENDING && is_small(task)))
		return name_file(task);
	/* Samples wait for this, and should not wait for the stores. */
	if (task->request->unwinds && task->located->outcome != OUTCOME_PENDING &&
	    !task->located->if_not_mapped_again)
		answer(task, &(struct reply){ .cfi_key = prepare_cfi(task), .is_early = true }, "");
	return continue_with(task, name_file);
}

static bool find_vdso(struct task *task)
{
	uint64_t key = cfi_copies_prepare_vdso(task->agent->cfi_copies, task->request);

	answer(task, &(struct reply){ .outcome = OUTCOME_NOT_ELF, .cfi_key = key }, "");
	return false;
}

static bool give_cfi(struct task *task)
{
	AUTO_CLOSE int fd = cfi_copies_open(task->agent->cfi_copies, task->request);

	answer(task, &(struct reply){ .fd = fd }, "");
	return false;
}

static bool serve_jit(struct task *task)
{
	struct agent *agent = task->agent;
	struct request *request = task->request;
	struct reply reply = {};

	if (request->operation == OP_FORGET_JIT) {
		jit_files_forget(agent->jit_files, request->jit);
		return false;
	}
	if (request->operation == OP_WATCH_JIT)
		jit_files_watch(agent->jit_files, request);
	else
		jit_names_answer(agent->jit_files, &agent->stores, request->fd, &reply);
	answer(task, &reply, "");
	return false;
}

static bool compare(struct task *task)
{
	AUTO_LOCATED struct located located;
	struct reply reply = {};

	locate(task->request, &located);
	locate_embedded(task->request, &located);
	if (located.file.fd >= 0)
		reply.matched = moved_text_match(task->request, &located);
	answer(task, &reply, "");
	return false;
}

static bool keep(struct task *task)
{
	const struct stores *stores = &task->agent->stores;
	const struct request *request = task->request;
	AUTO_STAGED struct staged staged = staging_take(task->agent->staging, request->token);
	struct keep_result result = {};
	struct reply reply = {};

	if (request->operation == OP_RELEASE)
		return false;
	if (request->subject != SUBJECT_FILE)
		result = keep_system(stores, request);
	else if (!staged.is_stored)
		result = keep_file(stores, request, &request->id, &staged.files);
	reply.is_stripped = staged.is_stored ? staged.is_stripped : result.is_stripped;
	memcpy(reply.omitted, result.omitted, sizeof(reply.omitted));
	answer(task, &reply, result.debug_path ?: "");
	free(result.debug_path);
	return false;
}

/* A keep passes both queues, so that it comes after its file was staged in either. */
static bool begin(struct task *task)
{
	const struct request *request = task->request;

	if (request->jit)
		return serve_jit(task);
	if (request->operation == OP_COMPARE)
		return compare(task);
	if (request->operation == OP_CFI)
		return give_cfi(task);
	if (request->operation != OP_IDENTIFY)
		return continue_with(task, keep);
	return request->subject == SUBJECT_FILE ? find_file(task) : find_vdso(task);
}

static void run_task(struct job *job)
{
	struct task *task = (struct task *)job;
	struct agent *agent = task->agent;
	uint32_t queue = request_queue(task->request);

	progress_report_to(&agent->state->progress[queue % PROGRESS_COUNTERS]);
	while (task->step(task)) {
		if (workqueue_add(agent->workqueue, SLOW_QUEUE | queue, job))
			return;
	}
	progress_note();
	free_task(task);
}

static uint64_t choose_queue(struct agent *agent, const struct request *request)
{
	if (request->operation != OP_IDENTIFY)
		return 0;
	if (!request->executable)
		return request->stage ? 0 : DATA_QUEUE;
	if (request->file.device != agent->last_file.device ||
	    request->file.inode != agent->last_file.inode)
		agent->windows = 0;
	else
		agent->windows += request->mapped.offset != agent->last_offset;
	agent->last_file = request->file;
	agent->last_offset = request->mapped.offset;
	return agent->windows > FEW_WINDOWS ? SLOW_QUEUE : 0;
}

static void accept_request(struct agent *agent, const struct request *request, size_t size)
{
	struct task *task = NEW(struct task);

	*task = (struct task){ .job.run = run_task,
			       .agent = agent,
			       .step = begin,
			       .request = memcpy(must(malloc(size)), request, size) };
	/* A request that is dropped here is one that the recorder times out. */
	if (!workqueue_add(agent->workqueue, request_queue(request) | choose_queue(agent, request),
			   &task->job))
		free_task(task);
}

static uint64_t total_progress(const struct agent *agent)
{
	uint64_t total = 0;

	for (size_t i = 0; i < PROGRESS_COUNTERS; i++)
		total += agent->state->progress[i];
	return total;
}

static void finish_tasks(const struct agent *agent)
{
	uint64_t before;

	do
		before = total_progress(agent);
	while (workqueue_wait(agent->workqueue, ANSWER_TIMEOUT) && total_progress(agent) != before);
}

static void open_stores(struct agent *agent, const struct agent_settings *settings)
{
	struct stores *stores = &agent->stores;

	stores->index =
		index_create(settings->directories[STORE_CACHE], !settings->cache_is_read_only,
			     &agent->state->stores[STORE_CACHE]);
	for (int role = 0; role < STORE_ROLES; role++)
		stores->by_role[role] = (struct store){
			.directory = settings->directories[role],
			.writable = agent_fills(settings, role),
			.limit = settings->store_limit,
			.state = &agent->state->stores[role],
			.index = stores->index,
		};
}

static bool take_owners_rights(const struct user *owner)
{
	if (has_file_privileges())
		limit_capabilities(KEPT_CAPABILITIES);
	return !owner || !user_become(owner, KEPT_CAPABILITIES);
}

void agent_run(int socket, const struct agent_settings *settings, struct agent_state *state)
{
	struct agent agent = { socket, state, .workqueue = workqueue_create(),
			       .staging = staging_create() };
	struct request *request = must(malloc(MESSAGE_MAX));
	struct rusage usage;
	ssize_t size;
	int fd;

	if (!take_owners_rights(settings->owner))
		_exit(EXIT_BIDREC_FAILED);
	reserve_descriptors();
	watch_mounts();
	open_stores(&agent, settings);
	agent.jit_files = jit_files_create();
	agent.cfi_copies = cfi_copies_create(&agent.stores);
	while ((size = receive_message(socket, request, MESSAGE_MAX, 0, &fd)) > 0 &&
	       request->token) {
		request->fd = fd;
		accept_request(&agent, request, size);
	}
	/* With no last word, the recorder was killed, and what it asked for is still worth storing.
	 */
	if (size <= 0)
		finish_tasks(&agent);
	getrusage(RUSAGE_SELF, &usage);
	state->peak_memory = usage.ru_maxrss * KIB;
	_exit(0);
}
