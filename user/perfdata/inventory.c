// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/inventory.h"

#include <string.h>

#include "base/text.h"

static void free_all(struct listed_binary **table)
{
	struct listed_binary *binary = *table;

	HASH_CLEAR(hh, *table);
	while (binary)
		free(TAKE(binary, binary->hh.next));
}

void inventory_free(struct inventory *inventory)
{
	free_all(&inventory->binaries);
	build_ids_free(&inventory->ids);
}

static struct listed_binary *new_binary(const struct build_id *id, const char *path)
{
	struct listed_binary *binary = must(calloc(1, sizeof(*binary) + strlen(path) + 1));

	binary->id = *id;
	strcpy(binary->path, path);
	return binary;
}

static void count(struct inventory *inventory, const struct build_id *id, const char *path,
		  uint64_t mappings)
{
	struct listed_binary *wanted = new_binary(id, path), *found;
	size_t key_size = sizeof(*id) + strlen(path);

	HASH_FIND(hh, inventory->binaries, &wanted->id, key_size, found);
	if (found)
		free(wanted);
	else
		HASH_ADD(hh, inventory->binaries, id, key_size, wanted);
	(found ?: wanted)->mappings += mappings;
}

static bool is_binary(const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	bool has_path = mapping->path[0] == '/' && mapping->path[1] != '/';

	return mapping->id.size || event->pid == KERNEL_PID || !strcmp(mapping->path, VDSO_NAME) ||
	       (has_path && mapping->prot & PROT_EXEC);
}

/* In a pipe the table's entries may come after the mappings, so they are matched at the end. */
static void apply_table(struct inventory *inventory)
{
	struct listed_binary *counted = TAKE_PTR(inventory->binaries);

	for (const struct listed_binary *binary = counted; binary; binary = binary->hh.next)
		count(inventory,
		      build_ids_find(&inventory->ids,
				     &(struct mapping){ .id = binary->id, .path = binary->path }),
		      binary->path, binary->mappings);
	free_all(&counted);
	for (const struct path_id *entry = inventory->ids.table; entry; entry = entry->hh.next)
		count(inventory, &entry->id, entry->path, 0);
}

struct error *inventory_read(struct inventory *inventory, struct reader *reader)
{
	const struct perf_event_header *record;
	struct task_event event;

	for (;;) {
		TRY(reader_next(reader, &record));
		if (!record)
			break;
		if (!is_mmap_record(record))
			continue;
		TRY(reader_task_event(reader, record, &event));
		if (is_binary(&event))
			count(inventory, &event.mapping.id,
			      build_ids_table_path(event.mapping.path), 1);
	}
	inventory->ids.bytes_read = 0;
	TRY(build_ids_read(&inventory->ids, &reader->features, reader->path));
	apply_table(inventory);
	return nullptr;
}
