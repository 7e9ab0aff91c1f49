// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "unwind/rule_server.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/sandbox.h"
#include "elf/cfi.h"
#include "unwind/rule_cache.h"

#define MEMORY_LIMIT GIB
#define MAX_BINARIES 512
#define MAX_BINARY_BYTES (384 * MIB)
#define SECONDS_FOR_A_MESSAGE 2

/* A binary that takes more CPU time than this has no rules. A real block takes 10 µs. */
#define TIME_FOR_A_BINARY (500 * MILLISECOND)
#define TIME_FOR_A_BLOCK (MILLISECOND / 2)

struct loaded {
	UT_hash_handle hh;
	uint64_t key;
	struct cfi *cfi;
	uint64_t size;
	int64_t time_left;
	uint64_t charged_at, charged_cpu_time; /* the server's clocks at the last charge */
};

struct server {
	struct rule_server_state *state;
	struct loaded *binaries; /* the one that was used last comes last */
	uint64_t bytes;
};

static void unload(struct server *server, struct loaded *binary)
{
	HASH_DEL(server->binaries, binary);
	server->bytes -= binary->size;
	cfi_close(binary->cfi);
	free(binary);
}

static struct loaded *find(struct server *server, uint64_t key)
{
	struct loaded *binary;

	HASH_FIND(hh, server->binaries, &key, sizeof(key), binary);
	if (binary && binary->hh.next) {
		HASH_DEL(server->binaries, binary);
		HASH_ADD(hh, server->binaries, key, sizeof(key), binary);
	}
	return binary;
}

static void load(struct server *server, uint64_t key, int fd)
{
	uint64_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);

	if (find(server, key))
		return;
	while (server->binaries && (HASH_COUNT(server->binaries) >= MAX_BINARIES ||
				    server->bytes + size > MAX_BINARY_BYTES))
		unload(server, server->binaries);
	server->state->working_on = key;

	struct loaded *binary = NEW(struct loaded);

	*binary = (struct loaded){ .key = key,
				   .cfi = fd < 0 ? nullptr : cfi_open(fd),
				   .size = size,
				   .time_left = TIME_FOR_A_BINARY };
	server->bytes += size;
	HASH_ADD(hh, server->binaries, key, sizeof(key), binary);
}

static void start_charging(struct loaded *binary)
{
	binary->charged_at = clock_now();
	binary->charged_cpu_time = clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static void charge(struct loaded *binary)
{
	uint64_t before = binary->charged_cpu_time;

	start_charging(binary);
	binary->time_left -= (int64_t)(binary->charged_cpu_time - before);
	if (binary->time_left < 0)
		cfi_close(TAKE_PTR(binary->cfi));
}

/* The samples of all binaries wait meanwhile, so even one block must not outlast the time left. */
static size_t find_rule(struct loaded *binary, uint64_t offset, size_t most,
			union rule_space *space)
{
	if (binary->cfi && (int64_t)(clock_now() - binary->charged_at) > binary->time_left)
		charge(binary);
	return cfi_find_rule(binary->cfi, offset, most, space);
}

static void add_rows(struct loaded *binary, const struct rule_query *query, struct buffer *out)
{
	union rule_space space = { .rule.kind = RULE_NOT_LOADED };
	struct rule_row row = { query->key, query->offset, RULE_BLOCK };

	if (binary)
		binary->time_left += TIME_FOR_A_BLOCK;
	for (size_t left = RULE_BLOCK; left; left -= row.size, row.offset += row.size) {
		if (binary)
			row.size = find_rule(binary, row.offset, left, &space);
		buffer_add(out, &row, sizeof(row));
		buffer_add(out, &space, rule_size(&space.rule));
	}
}

/* Answers the first queries, as long as they are about one binary and fit. Returns how many. */
static size_t answer_run(struct server *server, const struct rule_query *queries, size_t count,
			 struct buffer *out)
{
	struct loaded *binary = find(server, queries->key);
	size_t done = 0, fitted = out->size;

	server->state->working_on = queries->key;
	if (binary)
		start_charging(binary);
	for (; done < count && queries[done].key == queries->key; done++) {
		add_rows(binary, &queries[done], out);
		if (out->size > MAX_RULE_ANSWER)
			break;
		fitted = out->size;
	}
	out->size = fitted;
	if (binary)
		charge(binary);
	if (binary && !fitted)
		cfi_close(TAKE_PTR(binary->cfi));
	return done;
}

static int compare_queries(const void *left, const void *right)
{
	const struct rule_query *a = left, *b = right;

	return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
				: (a->offset > b->offset) - (a->offset < b->offset);
}

static void answer(struct server *server, struct rule_query *queries, size_t count,
		   struct buffer *out)
{
	size_t distinct = 0;

	qsort(queries, count, sizeof(*queries), compare_queries);
	for (size_t i = 0; i < count; i++) {
		if (!distinct || compare_queries(&queries[distinct - 1], &queries[i]))
			queries[distinct++] = queries[i];
	}
	out->size = 0;
	for (size_t done = 0, run = 1; run && done < distinct; done += run)
		run = answer_run(server, queries + done, distinct - done, out);
}

void rule_server_run(int socket, struct rule_server_state *state)
{
	const struct itimerval limit = { .it_value.tv_sec = SECONDS_FOR_A_MESSAGE };
	static struct rule_query queries[MAX_RULE_QUERIES];
	static struct server server;
	struct buffer out = {};
	struct rusage usage;
	ssize_t size;
	int fd;

	server.state = state;
	sandbox_enter(MEMORY_LIMIT);
	while ((size = receive_message(socket, queries, sizeof(queries), 0, &fd)) > 0) {
		setitimer(ITIMER_PROF, &limit, nullptr);
		if (size == sizeof(queries->key)) {
			load(&server, queries->key, fd);
		} else {
			answer(&server, queries, size / sizeof(*queries), &out);
			/* An empty message would read as the end. */
			buffer_add_zeros(&out, !out.size);
			send_message(socket, out.data, out.size, 0, -1);
		}
		state->working_on = 0;
		close_fd(&fd);
	}
	getrusage(RUSAGE_SELF, &usage);
	state->peak_memory = usage.ru_maxrss * KIB;
	_exit(0);
}
