// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/staging.h"

#include "base/hash.h"
#include <fcntl.h>
#include <sys/resource.h>

#include "base/thread.h"

#define MAX_ITEMS 2048
#define MAX_FILE_SIZE (256 * MIB)
#define MAX_IN_MEMORY (128 * MIB)
#define MAX_BYTES GIB

struct item {
	UT_hash_handle hh;
	uint64_t token;
	uint64_t bytes, in_memory;
	struct staged staged;
};

struct staging {
	pthread_mutex_t mutex;
	struct item *items;
	size_t capacity;
	uint64_t bytes, in_memory;
};

void staged_close(struct staged *staged)
{
	symbol_files_close(&staged->files);
}

struct staging *staging_create(void)
{
	struct staging *staging = NEW(struct staging);
	struct rlimit descriptors;

	getrlimit(RLIMIT_NOFILE, &descriptors);
	*staging = (struct staging){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				     .capacity = MIN(descriptors.rlim_cur / 4, MAX_ITEMS) };
	return staging;
}

static void hold_copy(struct item *item, struct open_file *file)
{
	uint64_t size = file->status.st_size;

	if (file->fd < 0 || file->origin == FILE_OF_STORE || size > MAX_FILE_SIZE ||
	    !file_make_copy(file)) {
		file_close(file);
		return;
	}
	item->bytes += size;
	item->in_memory += size <= LARGEST_IN_MEMORY ? size : 0;
}

static struct staged remove_item(struct staging *staging, struct item *item)
{
	struct staged staged = item->staged;

	HASH_DEL(staging->items, item);
	staging->bytes -= item->bytes;
	staging->in_memory -= item->in_memory;
	free(item);
	return staged;
}

static bool is_overfull(const struct staging *staging)
{
	return HASH_COUNT(staging->items) > staging->capacity || staging->bytes > MAX_BYTES ||
	       staging->in_memory > MAX_IN_MEMORY;
}

void staging_put(struct staging *staging, uint64_t token, struct staged *staged)
{
	struct item *item = NEW(struct item);
	struct symbol_files *files = &item->staged.files;

	item->token = token;
	item->staged = TAKE(*staged, NOTHING_STAGED);
	hold_copy(item, &files->binary);
	hold_copy(item, &files->debug);
	hold_copy(item, &files->dwz);

	LOCKED(&staging->mutex);
	HASH_ADD(hh, staging->items, token, sizeof(token), item);
	staging->bytes += item->bytes;
	staging->in_memory += item->in_memory;
	while (staging->items && is_overfull(staging)) {
		struct staged oldest = remove_item(staging, staging->items);

		staged_close(&oldest);
	}
}

struct staged staging_take(struct staging *staging, uint64_t token)
{
	LOCKED(&staging->mutex);
	struct item *item;

	HASH_FIND(hh, staging->items, &token, sizeof(token), item);
	return item ? remove_item(staging, item) : NOTHING_STAGED;
}

int staging_peek(struct staging *staging, uint64_t token)
{
	LOCKED(&staging->mutex);
	struct item *item;

	HASH_FIND(hh, staging->items, &token, sizeof(token), item);
	if (!item)
		return -1;
	HASH_DEL(staging->items, item);
	HASH_ADD(hh, staging->items, token, sizeof(token), item);
	return fcntl(item->staged.files.binary.fd, F_DUPFD_CLOEXEC, 0);
}
