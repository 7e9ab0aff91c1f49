// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/perf_ring.h"

#include <errno.h>
#include <sys/mman.h>

int ring_map(struct ring *ring, int fd, size_t size)
{
	void *start =
		mmap(nullptr, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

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

const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
					    struct buffer *scratch)
{
	size_t at = position & (ring->size - 1), to_end = ring->size - at;
	const struct perf_event_header *record = (const void *)(ring->data + at);

	if (record->size <= to_end)
		return record;
	scratch->size = 0;
	buffer_add(scratch, record, to_end);
	buffer_add(scratch, ring->data, record->size - to_end);
	return (const void *)scratch->data;
}

void ring_release(const struct ring *ring, uint64_t position)
{
	__atomic_store_n(&ring->control->data_tail, position, __ATOMIC_RELEASE);
}
