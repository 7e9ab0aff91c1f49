// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/omissions.h"

#include <string.h>

void omissions_free(struct omissions *omissions)
{
	struct omitted_file *file = omissions->files;

	HASH_CLEAR(hh, omissions->files);
	while (file)
		free(TAKE(file, file->hh.next));
}

static bool is_unreadable(int reason)
{
	return reason == OMITTED_UNREADABLE || reason == OMITTED_DENIED ||
	       reason == OMITTED_NO_ANSWER;
}

static void count(struct omissions *omissions, int reason, bool is_binary, int step)
{
	if (reason == OMITTED_OVER_LIMIT)
		omissions->over_limit += step;
	else if (is_unreadable(reason))
		omissions->unreadable += step;
	else
		omissions->unwritten += step;
	omissions->binaries += is_binary ? step : 0;
}

void omissions_note(struct omissions *omissions, uint64_t key, const char *path, bool is_binary,
		    int reason)
{
	struct omitted_file *file;

	HASH_FIND(hh, omissions->files, &key, sizeof(key), file);
	if (file) {
		count(omissions, file->reason, file->is_binary, -1);
		HASH_DEL(omissions->files, file);
		free(file);
	}
	if (!reason)
		return;
	count(omissions, reason, is_binary, 1);
	if (HASH_COUNT(omissions->files) == MAX_NAMED_OMISSIONS)
		return;
	file = must(malloc(sizeof(*file) + strlen(path) + 1));
	*file = (struct omitted_file){ .key = key, .reason = reason, .is_binary = is_binary };
	strcpy(file->path, path);
	HASH_ADD(hh, omissions->files, key, sizeof(key), file);
}

const char *omission_key(int reason)
{
	switch (reason) {
	case OMITTED_OVER_LIMIT:
		return "over_limit";
	case OMITTED_UNREADABLE:
		return "unreadable";
	case OMITTED_DENIED:
		return "denied";
	case OMITTED_NO_ANSWER:
		return "no_answer";
	default:
		return "unwritten";
	}
}

const char *omission_text(int reason)
{
	switch (reason) {
	case OMITTED_OVER_LIMIT:
		return "over the limit; raise --store-limit";
	case OMITTED_UNREADABLE:
		return "gone, changed or malformed";
	case OMITTED_DENIED:
		return "the store's owner may not read it";
	case OMITTED_NO_ANSWER:
		return "a file system did not answer, or a signal ended the wait";
	case EEXIST:
		return "another binary has its id";
	default:
		return strerror(reason);
	}
}
