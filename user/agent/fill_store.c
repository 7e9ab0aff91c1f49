// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/fill_store.h"

#include <fcntl.h>
#include <string.h>

#include "agent/debug_files.h"
#include "agent/open.h"
#include "base/io.h"
#include "base/proc.h"
#include "base/progress.h"
#include "elf/names.h"
#include "elf/vdso.h"

/* The stores' entries for an id, beside the best files that there are for it. */
struct gathering {
	struct symbol_files entries[STORE_ROLES];
	bool clashes[STORE_ROLES]; /* another binary has taken the id there */
	struct debug_search debug;
};

static void free_gathering(struct gathering *gathering)
{
	for (int role = 0; role < STORE_ROLES; role++)
		symbol_files_close(&gathering->entries[role]);
	free(gathering->debug.path);
}

/* Opens the entries that agree with a binary, and returns the most that one of them has. */
static enum richness open_entries(const struct stores *stores, const struct build_id *id,
				  const struct symbol_files *own, struct gathering *gathering)
{
	struct fingerprint print = symbol_files_print(own);
	enum richness most = RICH_NONE;

	for (int role = 0; role < STORE_ROLES; role++) {
		struct symbol_files *entry = &gathering->entries[role];

		if (!entry_open(&stores->by_role[role], id, entry))
			continue;

		struct fingerprint stored = symbol_files_print(entry);

		gathering->clashes[role] =
			own->binary.fd >= 0 && !fingerprints_agree(&print, &stored);
		if (gathering->clashes[role])
			symbol_files_close(entry);
		most = MAX(most, symbol_files_richness(entry));
	}
	return most;
}

static void gather(const struct stores *stores, const struct request *request,
		   const struct build_id *id, struct symbol_files *best,
		   struct gathering *gathering)
{
	/* A binary that is gone may be in the cache, for a bundle to take from there. */
	if (open_entries(stores, id, best, gathering) < RICH_DWARF && best->binary.fd >= 0)
		gathering->debug = find_debug_files(stores->index, request, best);
	for (int role = 0; role < STORE_ROLES; role++) {
		struct fingerprint own = symbol_files_print(best);
		struct fingerprint stored = symbol_files_print(&gathering->entries[role]);

		if (best->binary.fd < 0 || fingerprints_agree(&own, &stored))
			symbol_files_improve(best, &gathering->entries[role]);
	}
}

static bool is_stripped(const struct symbol_files *files)
{
	return files->binary.fd >= 0 && symbol_files_richness(files) < RICH_DEBUGDATA &&
	       !elf_has_symbols(files->binary.fd);
}

struct staged keep_prepare(const struct stores *stores, const struct request *request,
			   const struct build_id *id, const struct open_file *binary)
{
	AUTO(free_gathering) struct gathering gathering = {};
	struct staged staged = NOTHING_STAGED;

	file_share(&staged.files.binary, binary);
	gather(stores, request, id, &staged.files, &gathering);
	staged.is_stripped = is_stripped(&staged.files);
	staged.is_stored = !gathering.debug.denied;
	FOR_EACH_STORE(role, stores)
		staged.is_stored &= entry_is_current(&gathering.entries[role], &staged.files);
	if (staged.is_stored)
		symbol_files_close(&staged.files);
	return staged;
}

/* Returns why the binary is not there to be stored, or 0. */
static int find_binary(const struct stores *stores, const struct request *request,
		       struct open_file *binary)
{
	AUTO_LOCATED struct located located = NOT_LOCATED;

	if (binary->fd < 0) {
		locate(request, &located);
		locate_embedded(request, &located);
		file_share(binary, &located.file);
	}
	/* Trouble with a store then holds none of the target's files. */
	if (binary->fd >= 0 && (uint64_t)binary->status.st_size <= stores->by_role->limit)
		file_make_copy(binary);
	if (index_fingerprint(stores->index, binary, true))
		return 0;
	file_close(binary);
	return located.outcome == OUTCOME_DENIED      ? OMITTED_DENIED
	       : located.outcome == OUTCOME_NO_ANSWER ? OMITTED_NO_ANSWER
						      : OMITTED_UNREADABLE;
}

struct keep_result keep_file(const struct stores *stores, const struct request *request,
			     const struct build_id *id, struct symbol_files *files)
{
	AUTO(free_gathering) struct gathering gathering = {};
	struct keep_result result = {};
	int absence = find_binary(stores, request, &files->binary);
	bool is_contested = !absence && !id_is_derived(id) &&
			    !index_claim(stores->index, id, &files->binary.print);

	if (absence)
		symbol_files_close(files);
	gather(stores, request, id, files, &gathering);
	FOR_EACH_STORE(role, stores) {
		const struct symbol_files *entry = &gathering.entries[role];
		struct entry_omissions *omitted = &result.omitted[role];

		if (files->binary.fd < 0)
			omitted->binary = absence;
		else if (gathering.clashes[role] ||
			 (is_contested && gathering.entries[STORE_CACHE].binary.fd < 0 &&
			  entry->binary.fd < 0))
			omitted->binary = EEXIST;
		else
			*omitted = entry_update(&stores->by_role[role],
						(struct store_path){ request->path, *id }, entry,
						files);
		if (!omitted->binary && !omitted->debug && gathering.debug.denied)
			omitted->debug = OMITTED_DENIED;
	}
	result.is_stripped = is_stripped(files);
	result.debug_path = TAKE_PTR(gathering.debug.path);
	return result;
}

/* Modules load at other addresses after each boot, and a cache entry outlives a boot. */
static int copy_kallsyms(bool with_modules)
{
	AUTO_FCLOSE FILE *from = fopen("/proc/kallsyms", "re");
	AUTO_CLOSE int copy = memfd_create("bidrec-kallsyms", MFD_CLOEXEC);
	AUTO_FCLOSE FILE *to = copy < 0 ? nullptr : fdopen(dup(copy), "w");
	AUTO_FREE char *line = nullptr;
	size_t capacity = 0;

	if (!from || !to)
		return -1;
	while (getline(&line, &capacity, from) > 0 && (with_modules || !strstr(line, "\t["))) {
		fputs(line, to);
		progress_note();
	}
	return fflush(to) ? -1 : TAKE_FD(copy);
}

struct keep_result keep_system(const struct stores *stores, const struct request *request)
{
	bool is_kernel = request->subject == SUBJECT_KERNEL;
	const struct store_path path = { is_kernel ? KERNEL_NAME : VDSO_NAME, request->id,
					 is_kernel ? "kallsyms" : "vdso" };
	struct keep_result result = {};

	FOR_EACH_STORE(role, stores) {
		const struct store *store = &stores->by_role[role];
		AUTO_FILE struct open_file file = NO_FILE;

		if (store_open(store, &path.id, path.name, &file) && file.status.st_size)
			continue;
		file_adopt(&file, is_kernel ? copy_kallsyms(role == STORE_BUNDLE) : vdso_copy());
		result.omitted[role].binary = store_add(store, &path, &file, nullptr);
	}
	return result;
}
