// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/buffer.h"

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

void buffer_grow(struct buffer *buffer, size_t size)
{
	buffer->capacity = MAX(2 * buffer->capacity, buffer->size + size + 64);
	buffer->data = must(realloc(buffer->data, buffer->capacity));
}

void buffer_add_u32(struct buffer *buffer, uint32_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_u64(struct buffer *buffer, uint64_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}
