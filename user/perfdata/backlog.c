// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <utlist.h>

#include "base/io.h"
#include "base/thread.h"

enum place {
	IN_HEAP,
	IN_MEMFD,
	IN_FILE,
	PLACES
};

struct message {
	struct message *prev, *next;
	int kind;
	enum place place;
	size_t size;
	uint64_t offset;
	uint8_t data[];
};

struct backlog {
	pthread_mutex_t mutex;
	pthread_cond_t filled;
	struct message *messages;
	uint64_t limit;
	bool compressed;
	atomic_bool stuck; /* a message had to stay in the heap, past its budget */
	atomic_ullong held[PLACES];
	int fds[PLACES]; /* these two are the writer's */
	uint64_t ends[PLACES];
};

struct backlog *backlog_create(bool compressed, uint64_t limit)
{
	struct backlog *backlog = NEW(struct backlog);

	*backlog =
		(struct backlog){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				  .limit = limit, .compressed = compressed, .fds = { -1, -1, -1 } };
	return backlog;
}

void backlog_destroy(struct backlog *backlog)
{
	if (!backlog)
		return;
	while (backlog->messages)
		free(TAKE(backlog->messages, backlog->messages->next));
	close_fd(&backlog->fds[IN_MEMFD]);
	close_fd(&backlog->fds[IN_FILE]);
	free(backlog);
}

static bool spill(struct backlog *backlog, enum place place, const void *data, size_t size)
{
	int *fd = &backlog->fds[place];

	if (*fd < 0)
		*fd = place == IN_MEMFD ? memfd_create("bidrec-backlog", MFD_CLOEXEC)
					: open_scratch_file();
	if (!backlog->held[place])
		backlog->ends[place] = 0;
	return *fd >= 0 && !pwrite_all(*fd, data, size, backlog->ends[place]);
}

static enum place find_place(struct backlog *backlog, const void *data, size_t size)
{
	if (!size || !backlog->held[IN_HEAP] ||
	    backlog->held[IN_HEAP] + size <= BACKLOG_HEAP_BUDGET)
		return IN_HEAP;
	if (backlog->compressed && backlog->held[IN_MEMFD] + size <= BACKLOG_MEMFD_BUDGET &&
	    spill(backlog, IN_MEMFD, data, size))
		return IN_MEMFD;
	backlog->stuck = !spill(backlog, IN_FILE, data, size);
	return backlog->stuck ? IN_HEAP : IN_FILE;
}

void backlog_put(struct backlog *backlog, int kind, const void *data, size_t size)
{
	enum place place = find_place(backlog, data, size);
	struct message *message = must(malloc(sizeof(*message) + (place == IN_HEAP ? size : 0)));

	*message = (struct message){ .kind = kind, place, size, backlog->ends[place] };
	if (place == IN_HEAP && size)
		memcpy(message->data, data, size);
	/* Whole pages, so that each message's space can be given back. */
	backlog->ends[place] += roundup(size, 4 * KIB);
	backlog->held[place] += size;
	{
		LOCKED(&backlog->mutex);
		DL_APPEND(backlog->messages, message);
	}
	pthread_cond_signal(&backlog->filled);
}

bool backlog_is_full(const struct backlog *backlog)
{
	uint64_t heap = backlog->held[IN_HEAP];

	return (backlog->stuck && heap > BACKLOG_HEAP_BUDGET) ||
	       heap + backlog->held[IN_MEMFD] + backlog->held[IN_FILE] > backlog->limit;
}

static struct message *take(struct backlog *backlog)
{
	LOCKED(&backlog->mutex);
	while (!backlog->messages)
		pthread_cond_wait(&backlog->filled, &backlog->mutex);

	struct message *message = backlog->messages;

	DL_DELETE(backlog->messages, message);
	return message;
}

int backlog_get(struct backlog *backlog, struct buffer *out)
{
	AUTO_FREE struct message *message = take(backlog);
	bool whole = true;

	out->size = 0;
	if (message->place == IN_HEAP) {
		buffer_add(out, message->data, message->size);
	} else {
		int fd = backlog->fds[message->place];

		whole = pread_all(fd, buffer_extend(out, message->size), message->size,
				  message->offset);
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)message->offset,
			  (off_t)roundup(message->size, 4 * KIB));
	}
	backlog->held[message->place] -= message->size;
	return whole ? message->kind : -EIO;
}
