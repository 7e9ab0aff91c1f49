// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/perf_ring.h"

#include <errno.h>
#include <sys/mman.h>

#define RELEASE_STEP (32 * KIB)

int ring_map(struct ring *ring, int fd, size_t size)
{
	void *start = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (start == MAP_FAILED)
		return -errno;
	ring->fd = fd;
	ring->control = start;
	ring->data = (uint8_t *)start + getpagesize();
	ring->size = size;
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->control)
		munmap(TAKE_PTR(ring->control), getpagesize() + ring->size);
	buffer_free(&ring->wrapped);
}

void ring_mark(struct ring *ring)
{
	ring->mark = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

bool ring_is_nearly_full(const struct ring *ring)
{
	return ring->mark - ring->control->data_tail > ring->size / 2;
}

void ring_read(struct ring *ring, void (*take)(void *context, const struct perf_event_header *),
	       void *context)
{
	for (uint64_t tail = ring->control->data_tail, released = tail; tail < ring->mark;) {
		size_t at = tail & (ring->size - 1), to_end = ring->size - at;
		const struct perf_event_header *record = (const void *)(ring->data + at);
		size_t size = record->size;

		if (size > to_end) {
			ring->wrapped.size = 0;
			buffer_add(&ring->wrapped, record, to_end);
			buffer_add(&ring->wrapped, ring->data, size - to_end);
			record = (const void *)ring->wrapped.data;
		}
		take(context, record);
		tail += size;
		if (tail - released >= RELEASE_STEP || tail >= ring->mark) {
			__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
			released = tail;
		}
	}
}
