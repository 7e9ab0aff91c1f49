// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/records.h"

#include <stddef.h>
#include <string.h>

#include "model/id.h"

#define MINOR_BITS 20

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset; /* in an MMAP record, the path follows these */
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct build_id id; /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
	};
	uint32_t prot, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char comm[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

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

void encode_task_event(struct buffer *out, const struct codec *codec,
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
	codec_finish_record(codec, out, event->pid, event->tid, event->time);
}

void encode_lost_samples(struct buffer *out, const struct codec *codec, uint64_t count,
			 uint64_t time)
{
	begin(out, PERF_RECORD_LOST_SAMPLES, 0);
	buffer_add_u64(out, count);
	codec_finish_record(codec, out, 0, 0, time);
}

void encode_lost_mappings(struct buffer *out, const struct codec *codec, uint64_t count,
			  uint64_t time)
{
	begin(out, PERF_RECORD_LOST, 0);
	buffer_add_u64(out, codec->first_id);
	buffer_add_u64(out, count);
	codec_finish_record(codec, out, 0, 0, time);
}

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

static bool decode_mapping(const struct perf_event_header *header, struct task_event *event)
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
	return true;
}

static bool decode_name(const struct comm_record *record, struct task_event *event)
{
	bool is_exec = record->header.misc & PERF_RECORD_MISC_COMM_EXEC;

	if (record->header.size <= sizeof(*record))
		return false;
	*event = (struct task_event){ is_exec ? TASK_EXEC : TASK_RENAME, record->pid, record->tid };
	memccpy(event->comm, record->comm, '\0',
		MIN(record->header.size - sizeof(*record), sizeof(event->comm) - 1));
	return true;
}

static bool decode_task(const struct task_record *record, struct task_event *event)
{
	if (record->header.size < sizeof(*record))
		return false;
	*event = (struct task_event){
		.kind = record->header.type == PERF_RECORD_FORK ? TASK_FORK : TASK_EXIT,
		.pid = record->pid,
		.tid = record->tid,
		.parent_pid = record->parent_pid,
		.parent_tid = record->parent_tid,
		.fork_kind = FORK_MAY_SHARE,
		.may_be_detached = true,
	};
	return true;
}

bool decode_task_event(const struct codec *codec, const struct perf_event_header *record,
		       struct task_event *event)
{
	bool is_whole =
		is_task_record(record) &&
		(is_mmap_record(record)		    ? decode_mapping(record, event)
		 : record->type == PERF_RECORD_COMM ? decode_name((const void *)record, event)
						    : decode_task((const void *)record, event));

	if (is_whole)
		event->time = codec_time(codec, record);
	return is_whole;
}

bool decode_function(const struct codec *codec, const struct perf_event_header *record,
		     struct task_event *event)
{
	const struct {
		struct perf_event_header header;
		uint64_t start;
		uint32_t size;
		uint16_t kind, flags;
		char name[];
	} *function = (const void *)record;

	if (record->type != PERF_RECORD_KSYMBOL || record->size <= sizeof(*function) ||
	    function->flags || !memchr(function->name, '\0', record->size - sizeof(*function)))
		return false;
	*event =
		(struct task_event){ TASK_MAPPING, KERNEL_PID, 0, codec_time(codec, record),
				     .mapping = { function->start, function->start + function->size,
						  .prot = PROT_EXEC, .is_function = true,
						  .path = function->name } };
	return true;
}

uint64_t decode_lost(const struct perf_event_header *record)
{
	size_t place =
		record->type == PERF_RECORD_LOST ? 2 : record->type == PERF_RECORD_LOST_SAMPLES;

	return place && place < record->size / sizeof(uint64_t) ? ((const uint64_t *)record)[place]
								: 0;
}
