// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "binary/keep.h"

#include <fcntl.h>
#include <string.h>

#include "base/clock.h"
#include "base/io.h"
#include "binary/store_layout.h"
#include "binary/vdso.h"

#define FRESH_TIME (600 * SECOND)
#define NO_ID_FOLDER "[no-id]"
#define ALIAS_ROOM 64

#define FOR_EACH_STORE(store, stores)                                                              \
	for (struct store *const *at_ = (stores)->by_role, *store;                                 \
	     at_ < (stores)->by_role + STORE_ROLES; at_++)                                         \
		if ((store = *at_))

/* One id can name a stripped file and a full one. The larger is worth having, as `debug`. */
static const char *missing_file(const struct store *store, const struct build_id *id, uint64_t size)
{
	uint64_t stored = store_size_of(store, id, "elf");

	if (!stored)
		return "elf";
	return size > stored && !store_size_of(store, id, "debug") ? "debug" : NULL;
}

bool keep_is_needed(const struct stores *stores, const struct build_id *id, uint64_t size)
{
	FOR_EACH_STORE(store, stores) {
		if (missing_file(store, id, size))
			return true;
	}
	return false;
}

bool is_fresh(const struct stat *status)
{
	return timespec_ns(status->st_ctim) + FRESH_TIME > clock_read(CLOCK_REALTIME);
}

static struct store_entry entry_without_id(const struct request *request,
					   const struct located *located)
{
	const struct {
		uint64_t inode, ctime;
		uint32_t device_and_base;
	} version = { located->status.st_ino, timespec_ns(located->status.st_ctim),
		      located->status.st_dev + located->base };
	const char *name = basename(request->path);
	bool usable = name[strspn(name, ".")] && strlen(name) <= NAME_MAX - ALIAS_ROOM;

	return (struct store_entry){ NO_ID_FOLDER, id_from_bytes(&version, BUILD_ID_MAX),
				     usable ? name : "elf", .aliased = true };
}

char *keep_copy_path(const struct stores *stores, const struct request *request,
		     const struct located *located, bool path_misleads)
{
	struct store *cache = stores->by_role[STORE_CACHE];
	struct store_entry entry = entry_without_id(request, located);

	if (!cache || !(path_misleads || is_fresh(&located->status)) ||
	    !store_has_room(cache, located->elf.size))
		return NULL;
	return store_path_of(cache, &entry);
}

static bool has_id(int copy, const void *id)
{
	struct elf_info elf;

	elf_inspect(copy, &elf);
	return elf.whole && id_equal(&elf.id, id);
}

/* With no id to check, the original must not have been written to since it was found. */
static bool is_untouched(int copy, const void *located)
{
	(void)copy;
	return located_is_untouched(located);
}

/* A stripped binary's symbols, where the target's system or this one has installed them. */
static int open_debug_file(const struct request *request, const struct build_id *id)
{
	AUTO_FREE char *link = store_link_name(id);
	AUTO_FREE char *root = format("/proc/%u/root", request->pid);
	const char *name = basename(request->path);
	int folder_length = (int)(name - request->path), found = -1;
	char *paths[] = {
		format("%s/usr/lib/debug/%s.debug", root, link),
		format("/usr/lib/debug/%s.debug", link),
		format("%s.debug", request->path),
		format("%.*s.debug/%s.debug", folder_length, request->path, name),
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); free(paths[i++])) {
		struct stat status;
		AUTO_CLOSE int fd = found < 0 ? open_regular(AT_FDCWD, paths[i], 0, &status) : -1;

		if (fd >= 0 && has_id(fd, id))
			found = TAKE_FD(fd);
	}
	return found;
}

static void keep_with_id(struct store *store, const struct request *request, int fd)
{
	const struct build_id *id = &request->id;
	struct stat status = { .st_size = (off_t)request->file.size };

	fstat(fd, &status);

	struct store_entry entry = { request->path, *id, missing_file(store, id, status.st_size),
				     true };

	if (!entry.file_name)
		return;
	if (fd < 0) {
		if (!strcmp(entry.file_name, "elf"))
			store_miss(store, id);
		return;
	}
	store_add(store, &entry, fd, has_id, id);

	bool wants_debug = store_size_of(store, id, "elf") && !store_size_of(store, id, "debug");
	AUTO_CLOSE int debug = wants_debug ? open_debug_file(request, id) : -1;

	entry.file_name = "debug";
	if (debug >= 0)
		store_add(store, &entry, debug, has_id, id);
}

static void keep_without_id(struct store *cache, const struct request *request,
			    const struct located *located)
{
	struct store_entry entry = entry_without_id(request, located);
	AUTO_FREE char *path = store_path_of(cache, &entry);

	if (access(path, F_OK))
		store_add(cache, &entry, located->fd, is_untouched, located);
}

void keep_file(const struct stores *stores, const struct request *request,
	       const struct located *located)
{
	struct store *cache = stores->by_role[STORE_CACHE];

	if (!request->id.size) {
		if (cache && located->fd >= 0)
			keep_without_id(cache, request, located);
		return;
	}

	/* A bundle can take from the cache a binary that is gone. */
	AUTO_CLOSE int cached = located->fd < 0 && cache ? store_open(cache, &request->id) : -1;

	FOR_EACH_STORE(store, stores)
		keep_with_id(store, request, located->fd < 0 ? cached : located->fd);
}

/* Modules load at other addresses after each boot, and a cache entry outlives a boot. */
static int copy_kallsyms(bool with_modules)
{
	AUTO_FCLOSE FILE *from = fopen("/proc/kallsyms", "re");
	AUTO_CLOSE int copy = memfd_create("bidrec-kallsyms", MFD_CLOEXEC);
	AUTO_FCLOSE FILE *to = copy < 0 ? NULL : fdopen(dup(copy), "w");
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	if (!from || !to)
		return -1;
	while (getline(&line, &capacity, from) > 0 && (with_modules || !strstr(line, "\t[")))
		fputs(line, to);
	return fflush(to) ? -1 : TAKE_FD(copy);
}

static void keep_generated(struct store *store, const struct store_entry *entry, int fd)
{
	AUTO_CLOSE int source = fd;

	if (source < 0)
		store_miss(store, &entry->id);
	else
		store_add(store, entry, source, NULL, NULL);
}

void keep_kernel(const struct stores *stores, const struct build_id *id)
{
	const struct store_entry entry = { KERNEL_NAME, *id, "kallsyms", true };

	FOR_EACH_STORE(store, stores) {
		if (!store_size_of(store, id, entry.file_name))
			keep_generated(store, &entry,
				       copy_kallsyms(store == stores->by_role[STORE_BUNDLE]));
	}
}

void keep_vdso(const struct stores *stores, const struct build_id *id)
{
	const struct store_entry entry = { VDSO_NAME, *id, "vdso", true };

	FOR_EACH_STORE(store, stores) {
		if (!store_size_of(store, id, entry.file_name))
			keep_generated(store, &entry, vdso_copy());
	}
}

void keep_jit_map(const struct stores *stores, int folder, long own_pid, uint32_t pid)
{
	AUTO_FREE char *own_name = format("perf-%ld.map", own_pid);
	AUTO_FREE char *name = format("perf-%u.map", pid);
	struct stat status;
	AUTO_CLOSE int fd = open_regular(folder, own_name, O_NOFOLLOW, &status);

	/* A link in /tmp could lead to a file that is not the process's to give away. */
	if (fd >= 0 && status.st_nlink == 1)
		store_add(stores->by_role[STORE_BUNDLE], &(struct store_entry){ .file_name = name },
			  fd, NULL, NULL);
}
