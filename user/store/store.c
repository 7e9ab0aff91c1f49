// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "store/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "base/io.h"
#include "store/layout.h"

#define MAX_FOLDER_LENGTH 1024
#define ODD_FOLDER "[other]"

struct addition {
	const struct store *store;
	const struct store_path *path;
	const struct open_file *source;
	const struct elf_edits *edits;
};

bool store_open(const struct store *store, const struct build_id *id, const char *name,
		struct open_file *file)
{
	*file = (struct open_file){ .fd = -1, .origin = FILE_OF_STORE };
	if (!store->directory || !store_answers(store->state))
		return false;

	USING_STORE(store->state);
	AUTO_FREE char *link = store_link_name(id);
	AUTO_FREE char *path = format("%s/%s/%s", store->directory, link, name);
	const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	int fd = open(path, flags | O_NOFOLLOW);
	bool is_link = fd < 0 && errno == ELOOP;

	if (!file_adopt(file, is_link ? open(path, flags) : fd))
		return false;
	/* Like one of perf's hard links, it changes with a file outside the store. */
	file->status.st_nlink += is_link;
	return true;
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

static char *folder_of(const struct store_path *path, bool mirror)
{
	if (!path->folder)
		return must(strdup("."));

	const char *inside = path->folder + (*path->folder == '/');

	return format("%s/%s", mirror && is_plain(inside) ? inside : ODD_FOLDER,
		      id_text(&path->id).text);
}

static int fill_copy(const struct addition *addition, struct open_file *copy)
{
	const struct open_file *source = addition->source;
	int64_t copied = copy_bytes(copy->fd, source->fd, 0, source->status.st_size);

	if (copied != source->status.st_size)
		return copied < 0 ? (int)copied : -OMITTED_UNREADABLE;
	if (!addition->edits)
		return 0;

	int result = elf_edit(copy->fd, copied, addition->edits);

	if (result && result != -ENOEXEC)
		return result;
	if (result || !file_is_untouched(source) || fstat(copy->fd, &copy->status) ||
	    !fingerprint_take(copy->fd, copy->status.st_size, true, &copy->print) ||
	    !fingerprints_agree(&copy->print, &source->print) ||
	    !id_equal(&copy->print.id, &addition->path->id))
		return -OMITTED_UNREADABLE;
	return 0;
}

/* Copies are private, as their originals may be. */
static int write_file(const struct addition *addition, int folder)
{
	AUTO_FREE char *temporary = format(".new-%d-%" PRIu64, gettid(), clock_now());
	AUTO_FILE struct open_file copy = {
		.fd = openat(folder, temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
		.origin = FILE_OF_STORE,
	};

	if (copy.fd < 0)
		return -errno;

	int result = fill_copy(addition, &copy);
	struct fingerprint print = copy.print;

	if (!result && renameat(folder, temporary, folder, addition->path->name))
		result = -errno;
	if (result) {
		unlinkat(folder, temporary, 0);
	} else if (addition->edits && file_adopt(&copy, TAKE_FD(copy.fd))) {
		copy.print = print;
		index_remember(addition->store->index, &copy);
	}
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
		return nullptr;
	return must(strdup(target + 6));
}

static int write_entry(const struct addition *addition)
{
	const struct store_path *path = addition->path;
	USING_STORE(addition->store->state);
	AUTO_CLOSE int root = store_open_folders(AT_FDCWD, addition->store->directory, 0);

	if (root < 0)
		return root;

	char *linked = path->folder ? linked_folder(root, &path->id) : nullptr;
	AUTO_FREE char *name = linked ?: folder_of(path, true);
	AUTO_CLOSE int folder = store_open_folders(root, name, O_NOFOLLOW);

	/* Another entry's file may be where this path needs a folder. */
	if (folder == -ENOTDIR || folder == -ELOOP) {
		free(TAKE(name, folder_of(path, false)));
		folder = store_open_folders(root, name, O_NOFOLLOW);
	}
	if (folder < 0)
		return folder;

	int result = write_file(addition, folder);

	return result || !path->folder ? result : write_link(root, &path->id, name);
}

int store_add(const struct store *store, const struct store_path *path,
	      const struct open_file *source, const struct elf_edits *edits)
{
	struct store_state *state = store->state;
	uint64_t size = source->status.st_size;
	int omission = OMITTED_OVER_LIMIT;

	if (source->fd < 0)
		return OMITTED_UNREADABLE;
	if (!store_answers(state))
		return OMITTED_NO_ANSWER;
	if (size > store->limit)
		return omission;
	if (atomic_fetch_add(&state->bytes, size) <= store->limit - size)
		omission = -write_entry(&(struct addition){ store, path, source, edits });
	state->bytes -= omission ? size : 0;
	state->files += !omission;
	return omission;
}
