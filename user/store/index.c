// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "store/index.h"

#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/thread.h"
#include "store/layout.h"

/* The number changes with the way that fingerprints are taken. */
#define INDEX_NAME ".bidrec.index-1"
#define BUCKETS 4096
#define BUCKET_SLOTS 8

/* A smaller file is read each time, which takes no longer than a look here. */
#define SMALLEST_REMEMBERED (64 * KIB)

struct slot {
	uint64_t key;
	struct fingerprint print;
	uint64_t check; /* of the rest, since readers take no lock */
};

struct bucket {
	struct slot slots[BUCKET_SLOTS];
};

struct index {
	pthread_mutex_t mutex;
	char *directory; /* until its file has been tried */
	bool writable;
	struct store_state *state;
	int fd;
	struct bucket *unwritten; /* what the file could not take; or NULL */
};

struct index *index_create(const char *directory, bool writable, struct store_state *state)
{
	struct index *index = NEW(struct index);

	*index = (struct index){ .mutex = PTHREAD_MUTEX_INITIALIZER,
				 .directory = directory ? must(strdup(directory)) : nullptr,
				 .writable = writable,
				 .state = state,
				 .fd = -1 };
	return index;
}

void index_destroy(struct index *index)
{
	if (!index)
		return;
	close_fd(&index->fd);
	free(index->directory);
	free(index->unwritten);
	free(index);
}

static int index_fd(struct index *index)
{
	if (!store_answers(index->state))
		return -1;
	if (!index->directory)
		return index->fd;

	USING_STORE(index->state);
	AUTO_FREE char *directory = TAKE_PTR(index->directory);
	AUTO_FREE char *path = format("%s/" INDEX_NAME, directory);
	const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

	index->fd = open(path, flags | (index->writable ? O_RDWR : O_RDONLY));
	if (index->fd < 0 && index->writable) {
		AUTO_CLOSE int folder = store_open_folders(AT_FDCWD, directory, 0);

		index->fd = openat(folder, INDEX_NAME, flags | O_RDWR | O_CREAT, 0600);
	}
	return index->fd;
}

static uint64_t check_of(const struct slot *slot)
{
	return hash_bytes(0, slot, offsetof(struct slot, check));
}

static const struct slot *find_slot(const struct bucket *bucket, uint64_t key)
{
	for (const struct slot *slot = bucket->slots; slot < bucket->slots + BUCKET_SLOTS; slot++) {
		if (slot->key == key && (!key || slot->check == check_of(slot)))
			return slot;
	}
	return nullptr;
}

static size_t place_for(const struct bucket *bucket, uint64_t key)
{
	const struct slot *slot = find_slot(bucket, key) ?: find_slot(bucket, 0);

	return slot ? (size_t)(slot - bucket->slots) : hash_words(key, clock_now()) % BUCKET_SLOTS;
}

static struct bucket read_bucket(struct index *index, uint64_t key)
{
	struct bucket bucket = {};
	int fd = index_fd(index);

	if (fd >= 0) {
		USING_STORE(index->state);
		/* The file is sparse, and may end before the bucket does. */
		pread_all(fd, &bucket, sizeof(bucket), key % BUCKETS * sizeof(bucket));
	}
	return bucket;
}

static bool get(struct index *index, uint64_t key, struct fingerprint *print)
{
	struct bucket bucket = read_bucket(index, key);
	const struct slot *slot =
		index->unwritten ? find_slot(&index->unwritten[key % BUCKETS], key) : nullptr;

	slot = slot ?: find_slot(&bucket, key);
	if (slot)
		*print = slot->print;
	return slot;
}

static bool write_slot(struct index *index, const struct slot *slot)
{
	struct bucket bucket = read_bucket(index, slot->key);
	uint64_t place = slot->key % BUCKETS * BUCKET_SLOTS + place_for(&bucket, slot->key);
	int fd = index_fd(index);

	if (fd < 0)
		return false;
	USING_STORE(index->state);
	return !pwrite_all(fd, slot, sizeof(*slot), place * sizeof(*slot));
}

static void put(struct index *index, uint64_t key, const struct fingerprint *print)
{
	struct slot slot = { key, *print };

	slot.check = check_of(&slot);
	if (!write_slot(index, &slot) && !index->unwritten)
		index->unwritten = NEW_ARRAY(struct bucket, BUCKETS);
	if (index->unwritten) {
		struct bucket *bucket = &index->unwritten[key % BUCKETS];

		bucket->slots[place_for(bucket, key)] = slot;
	}
}

static bool is_worth_remembering(const struct open_file *file)
{
	return file->version && (uint64_t)file->status.st_size >= SMALLEST_REMEMBERED;
}

void index_remember(struct index *index, const struct open_file *file)
{
	LOCKED(&index->mutex);
	if (is_worth_remembering(file))
		put(index, file->version, &file->print);
}

static bool recall(struct index *index, struct open_file *file)
{
	LOCKED(&index->mutex);
	return is_worth_remembering(file) && get(index, file->version, &file->print);
}

bool index_fingerprint(struct index *index, struct open_file *file, bool thorough)
{
	if (file->fd < 0)
		return false;
	if ((file->print.size || recall(index, file)) && file->print.thorough >= thorough)
		return true;
	if (!fingerprint_take(file->fd, file->status.st_size, thorough, &file->print) ||
	    !file_is_untouched(file)) {
		file->print = (struct fingerprint){};
		return false;
	}
	index_remember(index, file);
	return true;
}

static uint64_t key_of(const struct build_id *id)
{
	return hash_bytes(0, id, sizeof(*id));
}

bool index_claimant(struct index *index, const struct build_id *id, struct fingerprint *print)
{
	LOCKED(&index->mutex);
	return get(index, key_of(id), print);
}

static void lock_file(struct index *index, int operation)
{
	int fd = index_fd(index);

	if (fd >= 0) {
		USING_STORE(index->state);
		flock(fd, operation);
	}
}

bool index_claim(struct index *index, const struct build_id *id, const struct fingerprint *print)
{
	struct fingerprint claim = *print;
	LOCKED(&index->mutex);

	lock_file(index, LOCK_EX);

	bool is_new = !get(index, key_of(id), &claim);
	bool agrees = fingerprints_agree(&claim, print);

	if (agrees && (fingerprint_merge(&claim, print) || is_new))
		put(index, key_of(id), &claim);
	lock_file(index, LOCK_UN);
	return agrees;
}

void index_contest(struct index *index, const struct build_id *id)
{
	LOCKED(&index->mutex);
	put(index, key_of(id), &FINGERPRINT_OF_NOTHING);
}
