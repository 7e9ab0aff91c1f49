/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A growing run of bytes. A zeroed one is empty. */
#pragma once

#include <string.h>

#include "base/util.h"

struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
};

#define AUTO_BUFFER AUTO(buffer_free)

void buffer_free(struct buffer *buffer);

/* For buffer_extend(): makes room for `size` more bytes. */
void buffer_grow(struct buffer *buffer, size_t size);

/* Makes the buffer `size` bytes longer, and points at the new, uninitialised bytes. */
static inline void *buffer_extend(struct buffer *buffer, size_t size)
{
	if (!buffer->data || size > buffer->capacity - buffer->size)
		buffer_grow(buffer, size);
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), data, size);
}

static inline void buffer_add_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_extend(buffer, size), 0, size);
}

void buffer_add_u32(struct buffer *buffer, uint32_t value);
void buffer_add_u64(struct buffer *buffer, uint64_t value);
