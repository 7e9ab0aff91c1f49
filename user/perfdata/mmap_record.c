// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/mmap_record.h"

#include <stddef.h>
#include <string.h>

#include "base/proc.h"
#include "model/id.h"

static void decode_file(const struct mmap2_record *record, struct mapping *mapping)
{
	mapping->prot = record->prot;
	mapping->flags = record->flags;
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping->id = id_from_bytes(record->id.bytes, record->id.size);
	} else {
		mapping->file.device = kernel_device(record->major, record->minor);
		mapping->file.inode = record->inode;
		mapping->file.generation = record->generation;
	}
	mapping->has_file = mapping->id.size || mapping->file.device;
}

bool mmap_record_decode(const struct perf_event_header *header, bool timed,
			struct task_event *event)
{
	const struct mmap2_record *record = (const void *)header;
	bool is_mmap2 = header->type == PERF_RECORD_MMAP2;
	size_t path_at = is_mmap2 ? sizeof(*record) : offsetof(struct mmap2_record, major);
	const char *path = (const char *)header + path_at;

	if (header->size <= path_at || !memchr(path, '\0', header->size - path_at))
		return false;
	*event = (struct task_event){
		TASK_MAPPING,
		record->pid,
		record->tid,
		.mapping = { record->start, record->start + record->length, record->offset,
			     header->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_READ
								       : PROT_READ | PROT_EXEC,
			     MAP_PRIVATE, .path = path },
	};
	if (is_mmap2)
		decode_file(record, &event->mapping);

	size_t time_at = path_at + roundup(strlen(path) + 1, 8) + 2 * sizeof(uint32_t);

	if (timed && time_at + sizeof(event->time) <= header->size)
		memcpy(&event->time, (const char *)header + time_at, sizeof(event->time));
	return true;
}
