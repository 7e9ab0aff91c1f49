// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a ZSTD=0 build has in place of compress.c. Nothing can be created, so nothing is used. */
#include "perfdata/compress.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct error *missing(void)
{
	return error_new("this bidrec was built without zstd; rebuild it without ZSTD=0");
}

const char *compression_version(void)
{
	return nullptr;
}

struct error *compressor_create(int level, enum sample_kind kind, struct compressor **compressor)
{
	return missing();
}

void compressor_destroy(struct compressor *compressor)
{
}

bool compressor_reserve(struct compressor *compressor, size_t size, struct buffer *out)
{
	abort();
}

void compressor_add(struct compressor *compressor, const void *data, size_t size)
{
	abort();
}

void compressor_finish_record(struct compressor *compressor, struct buffer *out)
{
	abort();
}

void compressor_reset(struct compressor *compressor)
{
	abort();
}

struct error *decompressor_create(struct decompressor **decompressor)
{
	return missing();
}

void decompressor_destroy(struct decompressor *decompressor)
{
}

void decompressor_feed(struct decompressor *decompressor, const void *data, size_t size)
{
	abort();
}

struct error *decompressor_read(struct decompressor *decompressor, void *to, size_t capacity,
				size_t *size)
{
	return missing();
}
