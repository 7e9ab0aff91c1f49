// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/perf_ring.h"

#include <errno.h>
#include <sys/mman.h>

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

size_t ring_pieces(const struct ring *ring, uint64_t start, uint64_t end, struct iovec pieces[2])
{
	size_t at = start & (ring->size - 1), first = MIN(end - start, ring->size - at);

	pieces[0] = (struct iovec){ ring->data + at, first };
	pieces[1] = (struct iovec){ ring->data, end - start - first };
	return pieces[1].iov_len ? 2 : 1;
}

const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
					    struct buffer *scratch)
{
	const struct perf_event_header *record =
		(const void *)(ring->data + (position & (ring->size - 1)));
	struct iovec pieces[2];

	if (ring_pieces(ring, position, position + record->size, pieces) == 1)
		return record;
	scratch->size = 0;
	buffer_add(scratch, pieces[0].iov_base, pieces[0].iov_len);
	buffer_add(scratch, pieces[1].iov_base, pieces[1].iov_len);
	return (const void *)scratch->data;
}

void ring_release(const struct ring *ring, uint64_t position)
{
	__atomic_store_n(&ring->control->data_tail, position, __ATOMIC_RELEASE);
}
