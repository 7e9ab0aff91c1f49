// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "store/entry.h"

/* perf knows the first two. Its tools find the third through the link in the file with DWARF. */
#define BINARY_NAME "elf"
#define DEBUG_NAME "debug"
#define DWZ_NAME "dwz"

void symbol_files_close(struct symbol_files *files)
{
	file_close(&files->binary);
	file_close(&files->debug);
	file_close(&files->dwz);
}

/* One above enum richness, so that any file is better than none. */
static int rank(const struct open_file *file)
{
	return file->fd < 0 ? 0 : file->print.richness + 1;
}

static bool is_linked(const struct open_file *file)
{
	return file->fd >= 0 && file->status.st_nlink > 1;
}

static bool debug_file_fits(const struct symbol_files *files)
{
	struct fingerprint part = fingerprint_of_debug_part(&files->debug.print);

	return fingerprints_agree(&files->binary.print, &part);
}

struct fingerprint symbol_files_print(const struct symbol_files *files)
{
	struct fingerprint print = files->binary.print;
	struct fingerprint part = fingerprint_of_debug_part(&files->debug.print);

	if (files->debug.fd < 0)
		return print;
	if (!debug_file_fits(files))
		return FINGERPRINT_OF_NOTHING;
	fingerprint_merge(&print, &part);
	return print;
}

static enum richness with_dwz(const struct symbol_files *files, enum richness richness)
{
	return richness == RICH_PART_OF_DWARF && files->dwz.fd >= 0 ? RICH_DWARF : richness;
}

static bool needs_debug_file(const struct symbol_files *files)
{
	return rank(&files->debug) > rank(&files->binary);
}

enum richness symbol_files_richness(const struct symbol_files *files)
{
	const struct open_file *richest = needs_debug_file(files) ? &files->debug : &files->binary;

	return richest->fd < 0 ? RICH_NONE : with_dwz(files, richest->print.richness);
}

/* perf takes its symbols and lines from the first file that has a symbol table. */
static enum richness readers_get(const struct symbol_files *entry)
{
	const struct fingerprint *binary = &entry->binary.print;

	if (binary->has_symtab)
		return with_dwz(entry, binary->richness);
	if (entry->debug.fd >= 0 && entry->debug.print.has_symtab)
		return with_dwz(entry, entry->debug.print.richness);
	return MIN(binary->richness, RICH_SECTIONS);
}

static void take_if_better(struct open_file *file, const struct open_file *other)
{
	if (rank(other) > rank(file) ||
	    (other->fd >= 0 && rank(other) == rank(file) && !is_linked(other)))
		file_share(file, other);
}

void symbol_files_improve(struct symbol_files *files, const struct symbol_files *others)
{
	take_if_better(&files->binary, &others->binary);
	take_if_better(&files->debug, &others->debug);
	take_if_better(&files->dwz, &others->dwz);
}

/* Readers ignore a file with another id, as one of perf's hard links may have by now. */
static bool open_elf(const struct store *store, const struct build_id *id, const char *name,
		     struct open_file *file)
{
	if (!store_open(store, id, name, file))
		return false;

	USING_STORE(store->state);

	if (!index_fingerprint(store->index, file, true) || !id_equal(&file->print.id, id))
		file_close(file);
	return file->fd >= 0;
}

bool entry_open(const struct store *store, const struct build_id *id, struct symbol_files *entry)
{
	*entry = NO_SYMBOL_FILES;
	if (!open_elf(store, id, BINARY_NAME, &entry->binary))
		return false;
	if (open_elf(store, id, DEBUG_NAME, &entry->debug) && entry->binary.print.has_symtab &&
	    !debug_file_fits(entry))
		file_close(&entry->debug);
	if (symbol_files_richness(entry) == RICH_PART_OF_DWARF)
		store_open(store, id, DWZ_NAME, &entry->dwz);
	return true;
}

bool entry_is_current(const struct symbol_files *entry, const struct symbol_files *best)
{
	return entry->binary.fd >= 0 && !is_linked(&entry->binary) && !is_linked(&entry->debug) &&
	       readers_get(entry) >= symbol_files_richness(best);
}

static int add_elf(const struct store *store, struct store_path path, const char *name,
		   const struct open_file *file, struct elf_edits edits)
{
	path.name = name;
	edits.id = id_equal(&file->print.id, &path.id) ? nullptr : &path.id;
	if (file->print.richness != RICH_PART_OF_DWARF)
		edits.dwz_name = nullptr;
	return store_add(store, &path, file, &edits);
}

/* The binary comes first, since a store that is nearly full may take only one file. */
struct entry_omissions entry_update(const struct store *store, struct store_path path,
				    const struct symbol_files *entry,
				    const struct symbol_files *best)
{
	const struct fingerprint *print = &best->binary.print;
	struct entry_omissions omitted = {};
	struct elf_edits edits = { .dwz_name = best->dwz.fd >= 0 ? DWZ_NAME : nullptr };
	struct elf_edits own = edits;

	if (entry_is_current(entry, best))
		return omitted;
	own.unpack_debugdata =
		print->richness == RICH_DEBUGDATA && !print->has_symtab && !needs_debug_file(best);
	if (!needs_debug_file(best) || rank(&entry->binary) < rank(&best->binary) ||
	    is_linked(&entry->binary))
		omitted.binary = add_elf(store, path, BINARY_NAME, &best->binary, own);
	if (!omitted.binary && (needs_debug_file(best) || is_linked(&entry->debug)))
		omitted.debug = add_elf(store, path, DEBUG_NAME, &best->debug, edits);
	if (!omitted.binary && !omitted.debug && needs_debug_file(best) && print->has_symtab)
		omitted.debug = add_elf(store, path, BINARY_NAME, &best->binary,
					(struct elf_edits){ .hide_symtab = true });
	path.name = DWZ_NAME;
	if (!omitted.binary && !omitted.debug && edits.dwz_name)
		omitted.debug = store_add(store, &path, &best->dwz, nullptr);
	return omitted;
}
