// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/identify.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "agent/debug_files.h"
#include "base/clock.h"
#include "base/io.h"

/* A larger binary that no store has yet is compared by its symbols alone, until it is sampled. */
#define LARGEST_READ_WHOLE (8 * MIB)

#define SETTLING_TIME (60 * SECOND)

enum clash {
	NO_CLASH,
	CLASH_WITH_CLAIM, /* another binary was recorded under the id, and is not stored */
	CLASH_WITH_ENTRY,
};

/* What the stores have for an id. */
struct stored {
	struct fingerprint prints[STORE_ROLES];
	size_t count;
};

static bool can_store(const struct stores *stores)
{
	return stores->by_role[STORE_CACHE].writable || stores->by_role[STORE_BUNDLE].writable;
}

static struct stored read_entries(const struct stores *stores, const struct build_id *id)
{
	struct stored stored = {};

	for (int role = 0; role < STORE_ROLES; role++) {
		AUTO_SYMBOL_FILES struct symbol_files entry;

		if (entry_open(&stores->by_role[role], id, &entry))
			stored.prints[stored.count++] = symbol_files_print(&entry);
	}
	return stored;
}

/* Of a file that cannot be read there is only BPF's sketch, and what has been seen with it. */
static struct fingerprint print_of_missing(const struct stores *stores,
					   const struct request *request, const struct build_id *id,
					   uint64_t size)
{
	struct fingerprint print = { .size = size, .sketch = request->sketch }, claim;

	if (index_claimant(stores->index, id, &claim) && fingerprints_agree(&claim, &print))
		return claim;
	return print;
}

/* Two stripped builds can differ in nothing but the symbols of their debug files. */
static struct fingerprint print_of_found(const struct stores *stores, const struct request *request,
					 const struct open_file *file, const struct stored *stored)
{
	const uint64_t *own = file->print.parts;
	AUTO_SYMBOL_FILES struct symbol_files files = NO_SYMBOL_FILES;

	file_share(&files.binary, file);
	for (const struct fingerprint *at = stored->prints; at < stored->prints + stored->count;
	     at++) {
		if (!own[PART_SYMBOLS] && at->parts[PART_SYMBOLS] &&
		    (!own[PART_LINK] || own[PART_LINK] != at->parts[PART_LINK]))
			free(find_debug_files(stores->index, request, &files).path);
	}
	return symbol_files_print(&files);
}

static enum clash find_clash(const struct stores *stores, const struct build_id *id,
			     const struct stored *stored, const struct fingerprint *print)
{
	struct fingerprint known = {};

	for (size_t i = 0; i < stored->count; i++) {
		if (!fingerprints_agree(&stored->prints[i], print))
			return CLASH_WITH_ENTRY;
		fingerprint_merge(&known, &stored->prints[i]);
	}
	/* An entry that has it all is never replaced, so it needs no claim. */
	if (!can_store(stores) || (stored->count && !fingerprint_merge(&known, print)) ||
	    index_claim(stores->index, id, print))
		return NO_CLASH;
	return stored->count ? CLASH_WITH_ENTRY : CLASH_WITH_CLAIM;
}

/* Readers find nothing by a derived id but the store's copy. Returns whether there is one. */
static bool derive(const struct stores *stores, const struct request *request,
		   struct open_file *file, struct reply *reply)
{
	AUTO_SYMBOL_FILES struct symbol_files files = NO_SYMBOL_FILES;
	bool is_stored = false;

	if (!index_fingerprint(stores->index, file, true))
		return false;
	file_share(&files.binary, file);
	/* Stripped builds that nothing tells apart may still have different debug files. */
	if (!files.binary.print.parts[PART_SYMBOLS] && !files.binary.print.parts[PART_LINK])
		free(find_debug_files(stores->index, request, &files).path);

	struct fingerprint print = symbol_files_print(&files);

	reply->id = id_derive(print.parts, sizeof(print.parts));

	AUTO_STAGED struct staged staged = keep_prepare(stores, request, &reply->id, &files.binary);

	if (!can_store(stores) || staged.is_stored)
		return can_store(stores) || read_entries(stores, &reply->id).count;

	struct keep_result kept = keep_file(stores, request, &reply->id, &staged.files);

	free(kept.debug_path);
	FOR_EACH_STORE(role, stores) {
		reply->omitted[role].binary = kept.omitted[role].binary;
		is_stored |= !kept.omitted[role].binary;
	}
	return is_stored;
}

static bool path_misleads(const char *path, const struct located *located)
{
	struct stat status;
	PASS_FOR(&located->file.owner);

	if (stat(path, &status))
		return errno != EACCES;
	return located->base || !same_inode(&status, &located->file.status);
}

/*
 * Snapshots of btrfs share the kernel's numbers, and stat() then gives another device. A file that
 * was written lately may well be written again.
 */
static bool is_at_path(const struct request *request, const struct located *located)
{
	dev_t device = located->file.status.st_dev;

	return kernel_device(major(device), minor(device)) == request->file.device &&
	       timespec_ns(located->file.status.st_mtim) + SETTLING_TIME < request->time &&
	       !path_misleads(request->path, located);
}

/* A file that is there and may not be read misleads nobody. */
static bool has_stranger_at_path(const struct request *request, const struct located *located)
{
	struct stat status;

	return !request->unreachable && !stat(request->path, &status) &&
	       (located->outcome != OUTCOME_DENIED || status.st_ino != request->file.inode);
}

/* With no id, readers take one from the file at the path, and then the store's entry for that. */
static void leave_without_id(const struct request *request, const struct located *located,
			     enum outcome outcome, struct reply *reply)
{
	reply->outcome = outcome;
	reply->id = (struct build_id){};
	if (reply->own_id.size || outcome == OUTCOME_GONE || outcome == OUTCOME_CHANGED)
		reply->path_misleads = true;
	else if (outcome == OUTCOME_NO_NOTE)
		reply->path_misleads = path_misleads(request->path, located);
	else if (outcome == OUTCOME_DENIED)
		reply->path_misleads = has_stranger_at_path(request, located);
}

static void identify_by_id(const struct stores *stores, const struct request *request,
			   struct located *located, struct reply *reply)
{
	const struct build_id *id = &reply->own_id;
	struct open_file *file = &located->file;
	struct stored stored = read_entries(stores, id);
	bool thorough = stored.count || (uint64_t)file->status.st_size <= LARGEST_READ_WHOLE;

	reply->id = *id;
	reply->outcome = request->own_id.size ? OUTCOME_ID_FROM_BPF : OUTCOME_ID_FROM_LOADER;
	/* With no entry, readers take any file at the path that has the id. */
	reply->path_misleads =
		file->fd < 0 && !stored.count && has_stranger_at_path(request, located);
	if (!stored.count && !can_store(stores))
		return;

	bool is_found = index_fingerprint(stores->index, file, thorough);
	uint64_t size = file->fd < 0 ? request->file.size : (uint64_t)file->status.st_size;
	struct fingerprint print = is_found ? print_of_found(stores, request, file, &stored)
					    : print_of_missing(stores, request, id, size);
	enum clash clash = find_clash(stores, id, &stored, &print);

	if (!clash)
		return;
	if (!is_found) {
		leave_without_id(request, located,
				 file->fd < 0 ? located->outcome : OUTCOME_MALFORMED, reply);
	} else if (derive(stores, request, file, reply) || clash == CLASH_WITH_ENTRY) {
		reply->outcome = OUTCOME_ID_DERIVED;
		if (!id_is_derived(&reply->id))
			leave_without_id(request, located, OUTCOME_CHANGED, reply);
	} else {
		/* With neither in the store, readers find each at its own path. */
		reply->id = *id;
		index_contest(stores->index, id);
	}
}

/* A file with no sections has no symbols, and its id may yet lead to a copy that has. */
static bool has_usable_id(const struct elf_info *elf)
{
	return elf->perf_reads_id || (elf->id.size && !elf->has_sections);
}

void identify(const struct stores *stores, const struct request *request, struct located *located,
	      struct reply *reply)
{
	bool is_found = located->file.fd >= 0;

	reply->own_id = is_found ? located->elf.id : request->own_id;
	reply->was_found = located->outcome < OUTCOME_GONE || located->outcome == OUTCOME_NOT_ELF;
	reply->is_at_path = is_found && !request->file.ctime && is_at_path(request, located);
	reply->base = located->base;
	reply->sketch = located->sketch;
	reply->if_not_mapped_again = located->if_not_mapped_again;
	if (is_found && !has_usable_id(&located->elf) && can_store(stores) &&
	    derive(stores, request, &located->file, reply))
		reply->outcome = OUTCOME_ID_DERIVED;
	else if (reply->own_id.size)
		identify_by_id(stores, request, located, reply);
	else
		leave_without_id(request, located, located->outcome, reply);
}
