// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/shelf.h"

#include <sys/resource.h>
#include <uthash.h>

#include "base/io.h"
#include "base/thread.h"
#include "binary/keep.h"

#define MAX_FILES 2048
#define MAX_COPY_SIZE (8 * MIB)
#define MAX_COPIED_BYTES (64 * MIB)

struct item {
	UT_hash_handle hh;
	uint64_t token;
	uint64_t copied_bytes;
	struct located located;
};

struct shelf {
	pthread_mutex_t mutex;
	struct item *items;
	size_t capacity;
	atomic_ullong copied_bytes;
};

struct shelf *shelf_create(void)
{
	struct shelf *shelf = NEW(struct shelf);
	struct rlimit descriptors;

	getrlimit(RLIMIT_NOFILE, &descriptors);
	*shelf = (struct shelf){ PTHREAD_MUTEX_INITIALIZER,
				 .capacity = MIN(descriptors.rlim_cur / 2, MAX_FILES) };
	return shelf;
}

/* A descriptor does not survive a rewrite in place, which a file that is being built soon gets. */
static void copy_if_fresh(struct shelf *shelf, struct item *item)
{
	struct located *located = &item->located;
	uint64_t size = located->status.st_size;

	if (located->is_copy || !S_ISREG(located->status.st_mode) || !is_fresh(&located->status) ||
	    size > MAX_COPY_SIZE || shelf->copied_bytes + size > MAX_COPIED_BYTES)
		return;

	AUTO_CLOSE int copy = memfd_create("bidrec-binary", MFD_CLOEXEC);

	if (copy < 0 || copy_bytes(copy, located->fd, 0, size) != (int64_t)size ||
	    !located_is_untouched(located))
		return;
	close(located->fd);
	located->fd = TAKE_FD(copy);
	located->is_copy = true;
	item->copied_bytes = size;
	shelf->copied_bytes += size;
}

static void unshelve(struct shelf *shelf, struct item *item, struct located *located)
{
	*located = item ? item->located : (struct located){ OUTCOME_GONE, -1 };
	if (!item)
		return;
	HASH_DEL(shelf->items, item);
	shelf->copied_bytes -= item->copied_bytes;
	free(item);
}

void shelf_put(struct shelf *shelf, uint64_t token, struct located *located)
{
	/* Closing can block, so it is declared first, to happen after the lock is released. */
	AUTO_LOCATED struct located oldest = { .fd = -1 };
	struct item *item = NEW(struct item);

	item->token = token;
	item->located = *located;
	located->fd = -1;
	copy_if_fresh(shelf, item);

	LOCKED(&shelf->mutex);
	if (HASH_COUNT(shelf->items) >= shelf->capacity)
		unshelve(shelf, shelf->items, &oldest);
	HASH_ADD(hh, shelf->items, token, sizeof(token), item);
}

void shelf_take(struct shelf *shelf, uint64_t token, struct located *located)
{
	LOCKED(&shelf->mutex);
	struct item *item;

	HASH_FIND(hh, shelf->items, &token, sizeof(token), item);
	unshelve(shelf, item, located);
}
