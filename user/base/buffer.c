// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/buffer.h"

#include <string.h>

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
	if (!buffer->data || size > buffer->capacity - buffer->size) {
		buffer->capacity = MAX(2 * buffer->capacity, buffer->size + size + 64);
		buffer->data = must(realloc(buffer->data, buffer->capacity));
	}
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_add_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_extend(buffer, size), 0, size);
}

void buffer_add_u32(struct buffer *buffer, uint32_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_u64(struct buffer *buffer, uint64_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}
