// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/debug_files.h"

#include <string.h>
#include <zlib.h>

#include "agent/open.h"
#include "base/io.h"
#include "elf/elf.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define MAX_CHECKSUMMED (16 * GIB)

struct search {
	struct index *index;
	const struct request *request;
	struct symbol_files *files;
	struct elf_links links;
	char *root; /* of the process, if it has another */
	struct debug_search result;
};

typedef bool acceptance(struct search *search, struct open_file *file);

static void add_to_crc(void *crc, const void *piece, size_t size)
{
	*(uLong *)crc = crc32(*(uLong *)crc, piece, size);
}

static bool fits_binary(struct search *search, struct open_file *file)
{
	const struct fingerprint *binary = &search->files->binary.print;

	if (!index_fingerprint(search->index, file, true) ||
	    file->print.richness <= binary->richness)
		return false;

	struct fingerprint part = fingerprint_of_debug_part(&file->print);

	return fingerprints_agree(binary, &part);
}

static bool has_same_id(struct search *search, struct open_file *file)
{
	return fits_binary(search, file) && file->print.id.size &&
	       id_equal(&file->print.id, &search->files->binary.print.id);
}

static bool has_checksum(struct search *search, struct open_file *file)
{
	uLong crc = 0;

	return (uint64_t)file->status.st_size <= MAX_CHECKSUMMED && fits_binary(search, file) &&
	       read_pieces(file->fd, 0, file->status.st_size, add_to_crc, &crc) &&
	       crc == search->links.crc;
}

static bool has_dwz_id(struct search *search, struct open_file *file)
{
	struct elf_info info;

	elf_inspect(file->fd, file->status.st_size, &info);
	return info.whole && id_equal(&info.id, &search->links.dwz_id);
}

/* Takes over `path`, and tries it on the target's system and then on this one. */
static bool try_path(struct search *search, acceptance *accepts, char *path)
{
	struct symbol_files *files = search->files;
	struct open_file *file = accepts == has_dwz_id ? &files->dwz : &files->debug;
	const char *roots[] = { search->root, "" };
	AUTO_FREE char *owned [[maybe_unused]] = path;

	for (size_t i = !search->root; i < ARRAY_SIZE(roots); i++) {
		AUTO_FREE char *whole = format("%s%s", roots[i], path);
		int result = open_for(search->request, whole, nullptr, file);
		bool denied = result == -EACCES && !access(whole, F_OK);

		if (!result && !accepts(search, file))
			file_close(file);
		if (file->fd >= 0 || denied) {
			free(TAKE(search->result.path, must(strdup(path))));
			search->result.denied = denied;
		}
		if (file->fd >= 0)
			return true;
	}
	return false;
}

static bool try_id(struct search *search, acceptance *accepts, const char *hex)
{
	return *hex && try_path(search, accepts,
				format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2));
}

static char *folder_of(const char *path)
{
	return must(strndup(path, basename(path) - path));
}

static bool try_name(struct search *search, acceptance *accepts, const char *name)
{
	AUTO_FREE char *folder = folder_of(search->request->path);

	return !strchr(name, '/') &&
	       (try_path(search, accepts, format("%s%s", folder, name)) ||
		try_path(search, accepts, format("%s.debug/%s", folder, name)) ||
		try_path(search, accepts, format(DEBUG_ROOT "%s%s", folder, name)));
}

static void find_debug_file(struct search *search)
{
	AUTO_FREE char *usual_name = format("%s.debug", basename(search->request->path));
	const struct elf_links *links = &search->links;

	elf_read_links(search->files->binary.fd, &search->links);
	if (try_id(search, has_same_id, links->id))
		return;
	if (*links->debug)
		try_name(search, has_checksum, links->debug);
	else
		try_name(search, has_same_id, usual_name);
}

static void find_dwz_file(struct search *search)
{
	const struct symbol_files *files = search->files;
	bool is_separate = files->debug.fd >= 0;
	AUTO_FREE char *folder =
		folder_of(is_separate ? search->result.path : search->request->path);
	const char *name = search->links.dwz;

	elf_read_links(is_separate ? files->debug.fd : files->binary.fd, &search->links);
	if (*name &&
	    !try_path(search, has_dwz_id, format("%s%s", *name == '/' ? "" : folder, name)) &&
	    !try_id(search, has_dwz_id, id_text(&search->links.dwz_id).text) &&
	    strstr(name, "/.dwz/"))
		try_path(search, has_dwz_id, format(DEBUG_ROOT "%s", strstr(name, "/.dwz/")));
}

static char *other_root(uint32_t pid)
{
	AUTO_FREE char *root = format("/proc/%u/root", pid);
	AUTO_FREE char *mounts = format("/proc/%u/ns/mnt", pid);
	struct stat theirs, ours;

	if (stat(root, &theirs) || stat("/", &ours))
		return nullptr;
	if (same_inode(&theirs, &ours) && !stat(mounts, &theirs) &&
	    !stat("/proc/self/ns/mnt", &ours) && same_inode(&theirs, &ours))
		return nullptr;
	return TAKE_PTR(root);
}

struct debug_search find_debug_files(struct index *index, const struct request *request,
				     struct symbol_files *files)
{
	AUTO_FREE char *root = other_root(request->pid);
	struct search search = { index, request, files, .root = root };

	if (symbol_files_richness(files) < RICH_PART_OF_DWARF && files->debug.fd < 0)
		find_debug_file(&search);
	if (symbol_files_richness(files) == RICH_PART_OF_DWARF &&
	    (files->debug.fd < 0 || search.result.path))
		find_dwz_file(&search);
	return search.result;
}
