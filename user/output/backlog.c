// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/backlog.h"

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
	void *data;
	bool is_spilling, is_taken;
};

struct backlog {
	pthread_mutex_t mutex;
	pthread_cond_t filled, overfilled;
	struct message *messages;
	struct message *first_unseen; /* by the spiller; or NULL */
	uint64_t limit;
	bool compressed, has_spiller, ending;
	pthread_t spiller;
	atomic_bool stuck; /* a message had to stay in the heap, past its budget */
	atomic_ullong held[PLACES];
	int fds[PLACES]; /* these two are the spiller's */
	uint64_t ends[PLACES];
};

struct backlog *backlog_create(bool compressed, uint64_t limit)
{
	struct backlog *backlog = NEW(struct backlog);

	*backlog = (struct backlog){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				     .filled = PTHREAD_COND_INITIALIZER,
				     .overfilled = PTHREAD_COND_INITIALIZER,
				     .limit = limit,
				     .compressed = compressed,
				     .fds = { -1, -1, -1 } };
	return backlog;
}

static void free_message(struct message *message)
{
	free(message->data);
	free(message);
}

void backlog_destroy(struct backlog *backlog)
{
	if (!backlog)
		return;
	{
		LOCKED(&backlog->mutex);
		backlog->ending = true;
		pthread_cond_signal(&backlog->overfilled);
	}
	if (backlog->has_spiller)
		pthread_join(backlog->spiller, nullptr);
	while (backlog->messages)
		free_message(TAKE(backlog->messages, backlog->messages->next));
	close_fd(&backlog->fds[IN_MEMFD]);
	close_fd(&backlog->fds[IN_FILE]);
	free(backlog);
}

static bool write_to(struct backlog *backlog, enum place place, struct message *message)
{
	int *fd = &backlog->fds[place];

	if (*fd < 0)
		*fd = place == IN_MEMFD ? memfd_create("bidrec-backlog", MFD_CLOEXEC)
					: open_scratch_file();
	if (!backlog->held[place])
		backlog->ends[place] = 0;
	message->offset = backlog->ends[place];
	/* Whole pages, so that each message's space can be given back. */
	backlog->ends[place] += roundup(message->size, 4 * KIB);
	return *fd >= 0 && !pwrite_all(*fd, message->data, message->size, message->offset);
}

static enum place spill(struct backlog *backlog, struct message *message)
{
	if (backlog->compressed &&
	    backlog->held[IN_MEMFD] + message->size <= BACKLOG_MEMFD_BUDGET &&
	    write_to(backlog, IN_MEMFD, message))
		return IN_MEMFD;
	backlog->stuck = !write_to(backlog, IN_FILE, message);
	return backlog->stuck ? IN_HEAP : IN_FILE;
}

/* The reader may take the message meanwhile, from the heap, and then leaves it to be freed here. */
static void spill_next(struct backlog *backlog)
{
	struct message *message = TAKE(backlog->first_unseen, backlog->first_unseen->next);

	message->is_spilling = true;
	pthread_mutex_unlock(&backlog->mutex);

	enum place place = message->size ? spill(backlog, message) : IN_HEAP;

	pthread_mutex_lock(&backlog->mutex);
	message->is_spilling = false;
	if (message->is_taken) {
		free_message(message);
	} else if (place != IN_HEAP) {
		free(TAKE_PTR(message->data));
		backlog->held[message->place = place] += message->size;
		backlog->held[IN_HEAP] -= message->size;
	}
}

static void *run_spiller(void *context)
{
	struct backlog *backlog = context;
	LOCKED(&backlog->mutex);

	while (!backlog->ending) {
		if (backlog->first_unseen)
			spill_next(backlog);
		else
			pthread_cond_wait(&backlog->overfilled, &backlog->mutex);
	}
	return nullptr;
}

void backlog_put(struct backlog *backlog, int kind, struct buffer *data)
{
	size_t size = data->size;
	struct message *message = NEW(struct message);

	*message = (struct message){ .kind = kind, .size = size };
	/* Only its size is counted, so the room to spare is given back. */
	message->data = must(realloc(TAKE(*data, (struct buffer){}).data, MAX(size, 1)));

	LOCKED(&backlog->mutex);
	bool is_over =
		backlog->held[IN_HEAP] && backlog->held[IN_HEAP] + size > BACKLOG_HEAP_BUDGET;

	DL_APPEND(backlog->messages, message);
	backlog->held[IN_HEAP] += size;
	pthread_cond_signal(&backlog->filled);
	if (!is_over)
		return;
	backlog->first_unseen = backlog->first_unseen ?: message;
	backlog->has_spiller = backlog->has_spiller ||
			       !pthread_create(&backlog->spiller, nullptr, run_spiller, backlog);
	pthread_cond_signal(&backlog->overfilled);
}

bool backlog_is_full(const struct backlog *backlog)
{
	uint64_t heap = backlog->held[IN_HEAP];

	return heap > (backlog->stuck ? BACKLOG_HEAP_BUDGET : BACKLOG_HEAP_LIMIT) ||
	       heap + backlog->held[IN_MEMFD] + backlog->held[IN_FILE] > backlog->limit;
}

/* Gives what the message says of itself, and its data if that is in the heap. */
static struct message take(struct backlog *backlog, struct buffer *out)
{
	LOCKED(&backlog->mutex);
	while (!backlog->messages)
		pthread_cond_wait(&backlog->filled, &backlog->mutex);

	struct message *message = backlog->messages;
	struct message taken = { .kind = message->kind, message->place, message->size };

	if (backlog->first_unseen == message)
		backlog->first_unseen = message->next;
	DL_DELETE(backlog->messages, message);
	message->is_taken = true;
	if (message->is_spilling) {
		buffer_add(out, message->data, message->size);
		return taken;
	}
	taken.offset = message->offset;
	if (message->place == IN_HEAP) {
		buffer_free(out);
		*out = (struct buffer){ TAKE_PTR(message->data), message->size, message->size };
	}
	free_message(message);
	return taken;
}

int backlog_get(struct backlog *backlog, struct buffer *out)
{
	out->size = 0;

	struct message message = take(backlog, out);
	bool whole = true;

	if (message.place != IN_HEAP) {
		int fd = backlog->fds[message.place];

		whole = pread_all(fd, buffer_extend(out, message.size), message.size,
				  message.offset);
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)message.offset,
			  (off_t)roundup(message.size, 4 * KIB));
	}
	backlog->held[message.place] -= message.size;
	return whole ? message.kind : -EIO;
}
