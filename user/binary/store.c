// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/thread.h"
#include "binary/store_layout.h"

#define COPY_STEP (4 * MIB)
#define MAX_FOLDER_LENGTH 1024
#define ODD_FOLDER "[other]"

struct store {
	char *directory;
	const struct user *owner;
	uint64_t limit;
	atomic_ullong *progress;
	pthread_mutex_t mutex;
	struct store_totals totals;
	void *left_out; /* a tree of ids, so that each is counted once */
};

struct store *store_create(const char *directory, const struct user *owner, uint64_t limit,
			   atomic_ullong *progress)
{
	struct store *store = NEW(struct store);

	*store = (struct store){ must(strdup(directory)), owner, limit, progress,
				 PTHREAD_MUTEX_INITIALIZER };
	return store;
}

static char *linked_path(const struct store *store, const struct build_id *id,
			 const char *file_name)
{
	AUTO_FREE char *link = store_link_name(id);

	return format("%s/%s/%s", store->directory, link, file_name);
}

uint64_t store_size_of(const struct store *store, const struct build_id *id, const char *file_name)
{
	AUTO_FREE char *path = linked_path(store, id, file_name);
	struct stat status;
	ACT_AS(store->owner);

	return stat(path, &status) ? 0 : status.st_size;
}

int store_open(const struct store *store, const struct build_id *id)
{
	AUTO_FREE char *path = linked_path(store, id, "elf");
	ACT_AS(store->owner);

	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* A path is mirrored only if it stays inside the store, and out of its own .build-id folder. */
static bool is_plain(const char *path)
{
	if (strlen(path) > MAX_FOLDER_LENGTH || *path == '.')
		return false;
	for (const char *name = path;; name++) {
		size_t length = strcspn(name, "/");

		if (!length || length > NAME_MAX || (length <= 2 && strspn(name, ".") >= length))
			return false;
		name += length;
		if (!*name)
			return true;
	}
}

static char *folder_of(const struct store_entry *entry, bool mirror)
{
	if (!entry->folder)
		return must(strdup("."));

	const char *path = entry->folder + (*entry->folder == '/');

	return format("%s/%s", mirror && is_plain(path) ? path : ODD_FOLDER,
		      id_text(&entry->id).text);
}

char *store_path_of(const struct store *store, const struct store_entry *entry)
{
	AUTO_FREE char *folder = folder_of(entry, true);

	return format("%s/%s/%s", store->directory, folder, entry->file_name);
}

static int copy_into(struct store *store, int copy, int fd, uint64_t size)
{
	for (uint64_t done = 0; done < size; done += COPY_STEP) {
		int64_t copied = copy_bytes(copy, fd, done, MIN(size - done, COPY_STEP));

		if (copied < 0)
			return (int)copied;
		if ((uint64_t)copied < MIN(size - done, COPY_STEP))
			return -ESTALE;
		++*store->progress;
	}
	return 0;
}

struct addition {
	const struct store_entry *entry;
	int fd;
	uint64_t size;
	bool (*verify)(int copy, const void *context);
	const void *context;
};

/* Returns -ESTALE if the source changed. Copies are private, as their originals may be. */
static int write_file(struct store *store, int folder, const struct addition *addition)
{
	AUTO_FREE char *temporary = format(".new-%d-%" PRIu64, gettid(), clock_now());
	AUTO_CLOSE int copy =
		openat(folder, temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (copy < 0)
		return -errno;

	int result = copy_into(store, copy, addition->fd, addition->size);

	if (!result && addition->verify && !addition->verify(copy, addition->context))
		result = -ESTALE;
	if (!result && renameat(folder, temporary, folder, addition->entry->file_name))
		result = -errno;
	if (result)
		unlinkat(folder, temporary, 0);
	return result;
}

/* Replaces a link only if it leads nowhere. */
static int write_link(int root, const struct build_id *id, const char *folder)
{
	AUTO_FREE char *link = store_link_name(id);
	AUTO_FREE char *target = format("../../%s", folder);
	char *name = strrchr(link, '/');

	*name++ = '\0';

	AUTO_CLOSE int parent = store_open_folders(root, link, O_NOFOLLOW);

	if (parent < 0)
		return parent;
	if (faccessat(parent, name, F_OK, AT_EACCESS))
		unlinkat(parent, name, 0);
	return symlinkat(target, parent, name) && errno != EEXIST ? -errno : 0;
}

/* The folder that an id's link leads to already, or NULL. */
static char *linked_folder(int root, const struct build_id *id)
{
	AUTO_FREE char *link = store_link_name(id);
	char target[PATH_MAX] = "";

	if (readlinkat(root, link, target, sizeof(target) - 1) < 0 ||
	    !text_starts_with(target, "../../") || !is_plain(target + 6))
		return NULL;
	return must(strdup(target + 6));
}

static int write_entry(struct store *store, const struct addition *addition)
{
	const struct store_entry *entry = addition->entry;
	ACT_AS(store->owner);
	AUTO_CLOSE int root = store_open_folders(AT_FDCWD, store->directory, 0);

	if (root < 0)
		return root;

	char *linked = entry->linked ? linked_folder(root, &entry->id) : NULL;
	AUTO_FREE char *name = linked ?: folder_of(entry, true);
	AUTO_CLOSE int folder = store_open_folders(root, name, O_NOFOLLOW);

	/* Another entry's file may be where this path needs a folder. */
	if (folder == -ENOTDIR || folder == -ELOOP) {
		free(TAKE(name, folder_of(entry, false)));
		folder = store_open_folders(root, name, O_NOFOLLOW);
	}
	if (folder < 0)
		return folder;

	int result = write_file(store, folder, addition);

	if (!result && entry->aliased) {
		AUTO_FREE char *alias = build_alias(entry->file_name, id_text(&entry->id).text);

		result = symlinkat(entry->file_name, folder, alias) && errno != EEXIST ? -errno : 0;
	}
	return result || !entry->linked ? result : write_link(root, &entry->id, name);
}

static void leave_out(struct store *store, const struct build_id *id, uint64_t *counter)
{
	LOCKED(&store->mutex);
	if (id->size && tfind(id, &store->left_out, id_compare))
		return;
	must(tsearch(memcpy(NEW(struct build_id), id, sizeof(*id)), &store->left_out, id_compare));
	++*counter;
}

void store_miss(struct store *store, const struct build_id *id)
{
	leave_out(store, id, &store->totals.unreadable);
}

bool store_has_room(struct store *store, uint64_t size)
{
	LOCKED(&store->mutex);
	return size <= store->limit - store->totals.bytes;
}

static bool reserve(struct store *store, uint64_t size)
{
	LOCKED(&store->mutex);
	if (size > store->limit - store->totals.bytes)
		return false;
	store->totals.bytes += size;
	return true;
}

static void settle(struct store *store, uint64_t size, int result)
{
	LOCKED(&store->mutex);
	store->totals.files += !result;
	store->totals.bytes -= result ? size : 0;
	if (result != -ESTALE && !store->totals.write_failure)
		store->totals.write_failure = -result;
}

void store_add(struct store *store, const struct store_entry *entry, int fd,
	       bool (*verify)(int copy, const void *context), const void *context)
{
	struct stat status;

	if (fstat(fd, &status)) {
		store_miss(store, &entry->id);
		return;
	}
	if (!reserve(store, status.st_size)) {
		leave_out(store, &entry->id, &store->totals.over_limit);
		return;
	}

	int result = write_entry(store,
				 &(struct addition){ entry, fd, status.st_size, verify, context });

	settle(store, status.st_size, result);
	if (result)
		leave_out(store, &entry->id,
			  result == -ESTALE ? &store->totals.unreadable : &store->totals.unwritten);
}

struct store_totals store_totals(struct store *store)
{
	LOCKED(&store->mutex);
	return store->totals;
}
