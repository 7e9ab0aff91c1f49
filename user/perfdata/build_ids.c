// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/build_ids.h"

#include <string.h>

#include "base/text.h"
#include "model/id.h"

void build_ids_free(struct build_ids *ids)
{
	struct path_id *name = ids->table;

	HASH_CLEAR(hh, ids->table);
	while (name)
		free(TAKE(name, name->hh.next));
}

const char *build_ids_table_path(const char *path)
{
	return text_starts_with(path, KERNEL_NAME) ? KERNEL_NAME : path;
}

static struct path_id *find(const struct build_ids *ids, const char *path)
{
	struct path_id *entry;

	HASH_FIND(hh, ids->table, path, strnlen(path, RECORD_MAX_PATH), entry);
	return entry;
}

static struct path_id *add(struct build_ids *ids, const char *path)
{
	size_t length = strnlen(path, RECORD_MAX_PATH);
	struct path_id *entry = must(calloc(1, sizeof(*entry) + length + 1));

	memcpy(entry->path, path, length);
	HASH_ADD_KEYPTR(hh, ids->table, entry->path, length, entry);
	return entry;
}

const struct path_id *build_ids_claim(struct build_ids *ids, const struct task_event *event)
{
	const char *path = build_ids_table_path(event->mapping.path);
	struct path_id *entry = find(ids, path);

	if (!entry) {
		entry = add(ids, path);
		entry->id = event->mapping.id;
		entry->in_kernel = event->pid == KERNEL_PID;
	}
	return entry;
}

const struct build_id *build_ids_find(const struct build_ids *ids, const struct mapping *mapping)
{
	const struct path_id *entry = find(ids, build_ids_table_path(mapping->path));

	return mapping->id.size || !entry ? &mapping->id : &entry->id;
}

struct error *build_ids_read(struct build_ids *ids, const struct features *features,
			     const char *name)
{
	const struct buffer *table = &features->sections[FEATURE_BUILD_ID];

	for (size_t left; (left = table->size - ids->bytes_read);) {
		const char *at = (const char *)table->data + ids->bytes_read;
		struct build_id_entry entry = {};

		memcpy(&entry, at, MIN(left, sizeof(entry)));
		if (entry.header.size <= sizeof(entry) || entry.header.size > left ||
		    !memchr(at + sizeof(entry), '\0', entry.header.size - sizeof(entry)))
			return error_new("%s is damaged at offset %zu of its build-id table", name,
					 ids->bytes_read);

		const char *path = at + sizeof(entry);
		bool has_size = entry.header.misc & BUILD_ID_ENTRY_HAS_SIZE;

		(find(ids, path) ?: add(ids, path))->id =
			id_from_bytes(entry.id, has_size ? entry.id_size : BUILD_ID_MAX);
		ids->bytes_read += entry.header.size;
	}
	return nullptr;
}

void build_ids_write_entry(const struct path_id *name, uint32_t type, struct buffer *out)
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

void build_ids_write_table(const struct build_ids *ids, struct features *features)
{
	for (const struct path_id *name = ids->table; name; name = name->hh.next) {
		if (!name->id.size)
			continue;
		features->present[FEATURE_BUILD_ID] = true;
		build_ids_write_entry(name, 0, &features->sections[FEATURE_BUILD_ID]);
	}
}
