// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbols/finder.h"

#include <fcntl.h>
#include <string.h>

#include "agent/debug_files.h"
#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"
#include "elf/elf.h"
#include "elf/names.h"
#include "elf/vdso.h"
#include "model/id.h"
#include "model/task_event.h"
#include "store/layout.h"
#include "symbols/debuginfod.h"

void finder_free(struct finder *finder)
{
	words_free(&finder->stores);
	index_destroy(finder->index);
	debuginfod_close(finder->debuginfod);
}

/* Opening a FIFO or a device can wait, or do something. */
static int open_regular(const char *path)
{
	struct stat status;

	return stat(path, &status) || !S_ISREG(status.st_mode)
		       ? -1
		       : open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static int open_stored(const char *store, const struct build_id *id, const char *name)
{
	AUTO_FREE char *link = id ? store_link_name(id) : nullptr;
	AUTO_FREE char *path = format("%s/%s/%s", store, link ?: ".", name);

	return open_regular(path);
}

char *finder_read(const struct finder *finder, const struct build_id *id, const char *name)
{
	for (size_t i = 0; i < finder->stores.count; i++) {
		AUTO_CLOSE int fd = open_stored(finder->stores.values[i], id, name);
		AUTO_BUFFER struct buffer text = {};

		if (fd >= 0 && !read_descriptor(fd, &text) && text.size)
			return (char *)TAKE_PTR(text.data);
	}
	return nullptr;
}

/* Older perfs pad an id with zeros. */
static bool is_same_id(const struct build_id *a, const struct build_id *b)
{
	return a->size && !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

/* Takes over `fd`, and keeps it if `file` has none yet and it has the id. */
static bool take_by_id(struct open_file *file, int fd, const struct build_id *id)
{
	AUTO_CLOSE int candidate = fd;
	struct elf_info info;

	if (file->fd >= 0 || fd < 0)
		return false;
	elf_inspect(fd, UINT64_MAX, &info);
	return is_same_id(&info.id, id) && file_adopt(file, TAKE_FD(candidate));
}

static void search_stores(const struct finder *finder, const struct build_id *id,
			  struct symbol_files *files)
{
	for (size_t i = 0; i < finder->stores.count; i++) {
		const char *store = finder->stores.values[i];

		/* The entries of two stores may be of two binaries that share the id. */
		if (take_by_id(&files->binary, open_stored(store, id, "elf"), id) ||
		    take_by_id(&files->binary, open_stored(store, id, "vdso"), id))
			take_by_id(&files->debug, open_stored(store, id, "debug"), id);
	}
}

/* With no id, all that tells is the inode, and that it has not changed since. */
static void take_by_inode(const struct finder *finder, const struct binary *binary,
			  struct open_file *file)
{
	if (finder->is_same_machine && file_adopt(file, open_regular(binary->path)) &&
	    ((binary->file.inode && binary->file.inode != file->status.st_ino) ||
	     timespec_ns(file->status.st_ctim) > finder->recorded))
		file_close(file);
}

static void search_system(struct finder *finder, const char *path, struct symbol_files *files)
{
	AUTO_FREE struct request *request = must(calloc(1, sizeof(*request) + strlen(path) + 1));

	request->pid = request->tid = getpid();
	strcpy(request->path, path);
	finder->index = finder->index ?: index_create(nullptr, false, &finder->no_store);
	if (index_fingerprint(finder->index, &files->binary, false))
		free(find_debug_files(finder->index, request, files).path);
}

static bool has_dwarf(const struct symbol_files *files)
{
	return elf_has_dwarf(files->binary.fd) || elf_has_dwarf(files->debug.fd);
}

static void fetch_debug_file(struct finder *finder, const struct build_id *id,
			     struct symbol_files *files)
{
	AUTO_FILE struct open_file fetched = NO_FILE;

	if (!take_by_id(&fetched, debuginfod_open(&finder->debuginfod, id, true), id) ||
	    !index_fingerprint(finder->index, &fetched, false))
		return;

	struct fingerprint part = fingerprint_of_debug_part(&fetched.print);

	if (fingerprints_agree(&files->binary.print, &part))
		file_share(&files->debug, &fetched);
}

struct symbol_files finder_open(struct finder *finder, const struct module *module,
				bool wants_debug)
{
	LOCKED(&finder->mutex);
	const struct binary *binary = &module->binary;
	const struct build_id *id = &binary->id;
	struct symbol_files files = NO_SYMBOL_FILES;
	bool is_vdso = !strcmp(binary->path, VDSO_NAME), is_file = *binary->path == '/';

	if (id->size) {
		search_stores(finder, id, &files);
		take_by_id(&files.binary,
			   is_vdso   ? vdso_copy()
			   : is_file ? open_regular(binary->path)
				     : -1,
			   id);
		if (files.binary.fd < 0 && !id_is_derived(id))
			take_by_id(&files.binary, debuginfod_open(&finder->debuginfod, id, false),
				   id);
	} else if (is_file) {
		take_by_inode(finder, binary, &files.binary);
	} else if (is_vdso && finder->is_same_machine && module->start > UINT32_MAX) {
		file_adopt(&files.binary, vdso_copy());
	}
	if (!wants_debug || files.binary.fd < 0 || is_vdso || has_dwarf(&files))
		return files;
	if (files.debug.fd < 0)
		search_system(finder, binary->path, &files);
	if (files.debug.fd < 0 && id->size && !id_is_derived(id))
		fetch_debug_file(finder, id, &files);
	return files;
}
