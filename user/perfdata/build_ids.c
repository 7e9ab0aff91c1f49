// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/build_ids.h"

#include <string.h>

#include "base/text.h"

void names_free(struct names *names)
{
	struct name *name = names->table;

	HASH_CLEAR(hh, names->table);
	while (name)
		free(TAKE(name, name->hh.next));
}

const char *names_table_path(const char *path)
{
	return text_starts_with(path, KERNEL_NAME) ? KERNEL_NAME : path;
}

const struct name *names_claim(struct names *names, const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	const char *path = names_table_path(mapping->path);
	struct name *name;
	size_t length = strnlen(path, RECORD_MAX_PATH);

	HASH_FIND(hh, names->table, path, length, name);
	if (!name) {
		name = must(calloc(1, sizeof(*name) + length + 1));
		name->id = mapping->id;
		name->in_kernel = event->pid == KERNEL_PID;
		memcpy(name->path, path, length);
		HASH_ADD_KEYPTR(hh, names->table, name->path, length, name);
	}
	return name;
}

void names_write_entry(const struct name *name, uint32_t type, struct buffer *out)
{
	size_t length = strlen(name->path);
	size_t padded = roundup(length + 1, FEATURE_STRING_ALIGN);
	/* A record among the data must keep the next one aligned. */
	size_t size = roundup(sizeof(struct build_id_entry) + padded, type ? 8 : 1);
	struct build_id_entry entry = {
		.header = { type,
			    BUILD_ID_ENTRY_HAS_SIZE | (name->in_kernel ? PERF_RECORD_MISC_KERNEL
								       : PERF_RECORD_MISC_USER),
			    size },
		.pid = -1,
		.id_size = name->id.size,
	};

	memcpy(entry.id, name->id.bytes, sizeof(entry.id));
	buffer_add(out, &entry, sizeof(entry));
	buffer_add(out, name->path, length);
	buffer_add_zeros(out, size - sizeof(entry) - length);
}

void names_write_table(const struct names *names, struct features *features)
{
	for (const struct name *name = names->table; name; name = name->hh.next) {
		if (!name->id.size)
			continue;
		features->present[FEATURE_BUILD_ID] = true;
		names_write_entry(name, 0, &features->sections[FEATURE_BUILD_ID]);
	}
}
