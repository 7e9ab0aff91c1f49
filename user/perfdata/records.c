// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/records.h"

#include <stddef.h>
#include <string.h>

#include "perfdata/mmap_record.h"

#define MINOR_BITS 20

struct trailer trailer_of(const struct event_list *events)
{
	const struct event *first = &events->events[0];

	return (struct trailer){ first->attr.sample_type, first->id_count ? first->ids[0] : 0 };
}

static void begin(struct buffer *out, uint32_t type, uint16_t misc)
{
	out->size = 0;
	buffer_add(out, &(struct perf_event_header){ type, misc },
		   sizeof(struct perf_event_header));
}

static void add_string(struct buffer *out, const char *text, size_t length)
{
	buffer_add(out, text, length);
	buffer_add_zeros(out, 8 - length % 8);
}

static void finish(struct buffer *out, const struct trailer *trailer, uint32_t pid, uint32_t tid,
		   uint64_t time)
{
	uint64_t fields[4] = { (uint64_t)tid << 32 | pid, time };
	size_t count = 2;

	if (trailer->sample_type & PERF_SAMPLE_CPU)
		fields[count++] = 0;
	if (trailer->sample_type & PERF_SAMPLE_IDENTIFIER)
		fields[count++] = trailer->id;
	buffer_add(out, fields, count * sizeof(fields[0]));
	((struct perf_event_header *)out->data)->size = out->size;
}

static void add_mapping(struct buffer *out, const struct task_event *event)
{
	const struct mapping *mapping = &event->mapping;
	struct mmap2_record record = {
		.header.type = PERF_RECORD_MMAP2,
		.header.misc =
			event->pid == KERNEL_PID ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.pid = event->pid,
		.tid = event->tid,
		.start = mapping->start,
		.length = mapping->end - mapping->start,
		.offset = mapping->offset,
		.major = mapping->file.device >> MINOR_BITS,
		.minor = mapping->file.device % (1 << MINOR_BITS),
		.inode = mapping->file.inode,
		.generation = mapping->file.generation,
		.prot = mapping->prot,
		.flags = mapping->flags,
	};

	/* As perf writes them. Some readers of `perf script` take every MMAP2 for a process's. */
	if (event->pid == KERNEL_PID) {
		record.header.type = PERF_RECORD_MMAP;
	} else if (mapping->id.size) {
		record.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.id = mapping->id;
	}
	if (!(mapping->prot & PROT_EXEC))
		record.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	out->size = 0;
	buffer_add(out, &record,
		   event->pid == KERNEL_PID ? offsetof(struct mmap2_record, major)
					    : sizeof(record));
	add_string(out, mapping->path, strnlen(mapping->path, RECORD_MAX_PATH));
}

static void add_function(struct buffer *out, const struct mapping *function)
{
	const uint16_t kind_and_flags[] = { PERF_RECORD_KSYMBOL_TYPE_BPF, 0 };

	begin(out, PERF_RECORD_KSYMBOL, 0);
	buffer_add_u64(out, function->start);
	buffer_add_u32(out, function->end - function->start);
	buffer_add(out, kind_and_flags, sizeof(kind_and_flags));
	add_string(out, function->path, strlen(function->path));
}

void encode_task_event(struct buffer *out, const struct trailer *trailer,
		       const struct task_event *event)
{
	if (event->kind == TASK_MAPPING && event->mapping.is_function) {
		add_function(out, &event->mapping);
	} else if (event->kind == TASK_MAPPING) {
		add_mapping(out, event);
	} else if (event->kind == TASK_EXEC || event->kind == TASK_RENAME) {
		begin(out, PERF_RECORD_COMM,
		      event->kind == TASK_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0);
		buffer_add_u32(out, event->pid);
		buffer_add_u32(out, event->tid);
		add_string(out, event->comm, strnlen(event->comm, sizeof(event->comm) - 1));
	} else {
		uint32_t ids[] = { event->pid, event->parent_pid, event->tid, event->parent_tid };

		begin(out, event->kind == TASK_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0);
		buffer_add(out, ids, sizeof(ids));
		buffer_add_u64(out, event->time);
	}
	finish(out, trailer, event->pid, event->tid, event->time);
}

void encode_lost_samples(struct buffer *out, const struct trailer *trailer, uint64_t count,
			 uint64_t time)
{
	begin(out, PERF_RECORD_LOST_SAMPLES, 0);
	buffer_add_u64(out, count);
	finish(out, trailer, 0, 0, time);
}

void encode_lost_mappings(struct buffer *out, const struct trailer *trailer, uint64_t count,
			  uint64_t time)
{
	begin(out, PERF_RECORD_LOST, 0);
	buffer_add_u64(out, trailer->id);
	buffer_add_u64(out, count);
	finish(out, trailer, 0, 0, time);
}
