// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/bpf_ring.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>

#include "model/id.h"
#include "ring.h"

#define RELEASE_STEP (64 * KIB)
#define PATH_ROOM (RING_RECORD_MAX + sizeof(DELETED_SUFFIX))

/* The kernel repeats the data after its end, so a record that wraps is whole in a longer view. */
static size_t view_size(void)
{
	return getpagesize() + RING_SIZE + BPF_RINGBUF_HDR_SZ + RING_RECORD_MAX;
}

struct error *bpf_ring_map(struct bpf_ring *ring, int fd)
{
	void *consumed = mmap(nullptr, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	void *view = mmap(nullptr, view_size(), PROT_READ, MAP_SHARED, fd, getpagesize());

	ring->consumed = consumed == MAP_FAILED ? nullptr : consumed;
	ring->produced = view == MAP_FAILED ? nullptr : view;
	if (!ring->consumed || !ring->produced)
		return error_errno(errno, "cannot map BPF's ring");
	ring->data = (const uint8_t *)view + getpagesize();
	return nullptr;
}

void bpf_ring_unmap(struct bpf_ring *ring)
{
	if (ring->consumed)
		munmap(ring->consumed, getpagesize());
	if (ring->produced)
		munmap(ring->produced, view_size());
}

/* Turns "libc.so\0lib\0" into "/lib/libc.so". */
static const char *join_names(const char *names, size_t size, uint32_t flags, char *path)
{
	char *end = path + size;

	if (flags & RING_PATH_TOO_LONG)
		return TOO_LONG_NAME;
	strcpy(end, flags & RING_DELETED ? DELETED_SUFFIX : "");
	for (const char *name = names; end > path; name += strlen(name) + 1) {
		size_t length = strlen(name);

		/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): built from its end */
		end = memmove(end - length, name, length);
		*--end = '/';
	}
	return path;
}

static const char *anonymous_name(const char *name, size_t size, uint32_t flags)
{
	if (size)
		return name;
	return flags & RING_HEAP ? "[heap]" : flags & RING_STACK ? "[stack]" : ANONYMOUS_NAME;
}

static bool decode_mapping(const struct ring_mapping *record, size_t size, struct mapping *mapping,
			   char *path)
{
	bool has_id = record->head.kind == RING_ELF_MAPPING;
	size_t names_at = has_id ? sizeof(struct ring_elf_mapping) : sizeof(*record);
	const char *names = (const char *)record + names_at;
	uint32_t flags = record->head.flags;

	if (size < names_at || size > RING_RECORD_MAX ||
	    (size > names_at && names[size - names_at - 1]))
		return false;
	*mapping = (struct mapping){
		.start = record->start,
		.end = record->end,
		.offset = record->page_offset * getpagesize(),
		.prot = flags & (PROT_READ | PROT_WRITE | PROT_EXEC),
		.flags = (flags & RING_SHARED ? MAP_SHARED : MAP_PRIVATE) |
			 (flags & RING_HUGETLB ? MAP_HUGETLB : 0),
		.file = record->file,
		.sketch = record->sketch,
		.no_events = flags & RING_NO_EVENTS,
		.has_file = flags & RING_FILE,
		.not_elf = flags & RING_NOT_ELF,
		.path = flags & RING_FILE ? join_names(names, size - names_at, flags, path)
					  : anonymous_name(names, size - names_at, flags),
	};
	if (has_id) {
		const struct build_id *id = &((const struct ring_elf_mapping *)record)->id;

		mapping->id = id_from_bytes(id->bytes, id->size);
	}
	return true;
}

static bool decode_task(const struct ring_task *record, size_t size, struct task_event *event)
{
	static const enum task_event_kind kinds[] = {
		[RING_FORK] = TASK_FORK,
		[RING_EXEC] = TASK_EXEC,
		[RING_RENAME] = TASK_RENAME,
		[RING_EXIT] = TASK_EXIT,
	};

	if (size != sizeof(*record) || record->head.kind >= ARRAY_SIZE(kinds))
		return false;
	event->kind = kinds[record->head.kind];
	if (event->kind == TASK_FORK || event->kind == TASK_EXIT) {
		event->parent_pid = record->parent_pid;
		event->parent_tid = record->parent_tid;
		event->fork_kind = record->head.flags & RING_SHARES_VM ? FORK_SHARES : FORK_COPIES;
	} else {
		memcpy(event->comm, record->comm, sizeof(event->comm) - 1);
	}
	return true;
}

bool bpf_ring_decode(const void *record, size_t size, const struct task_sink *sink)
{
	const struct ring_head *head = record;
	char path[PATH_ROOM];

	if (size < sizeof(*head))
		return false;

	struct task_event event = { TASK_MAPPING, head->pid, head->tid, head->time };
	bool whole = head->kind == RING_MAPPING || head->kind == RING_ELF_MAPPING
			     ? decode_mapping(record, size, &event.mapping, path)
			     : decode_task(record, size, &event);

	if (whole)
		sink->take(sink->context, &event);
	return whole;
}

uint64_t bpf_ring_drain(struct bpf_ring *ring, uint64_t until, const struct task_sink *sink)
{
	unsigned long end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);
	unsigned long at = *ring->consumed;
	uint64_t last = 0;

	while (at < end) {
		const uint8_t *frame = ring->data + at % RING_SIZE;
		const struct ring_head *record = (const void *)(frame + BPF_RINGBUF_HDR_SZ);
		uint32_t size = __atomic_load_n((const uint32_t *)frame, __ATOMIC_ACQUIRE);

		/* Finished records of any later time may lie behind one that is being written. */
		if (size & BPF_RINGBUF_BUSY_BIT)
			until = last;
		if (size & BPF_RINGBUF_BUSY_BIT || record->time > until)
			break;
		last = record->time;
		bpf_ring_decode(record, size, sink);
		at += roundup(BPF_RINGBUF_HDR_SZ + size, 8);
		if (at - *ring->consumed >= RELEASE_STEP)
			__atomic_store_n(ring->consumed, at, __ATOMIC_RELEASE);
	}
	__atomic_store_n(ring->consumed, at, __ATOMIC_RELEASE);
	return until;
}
