/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* zstd, in both directions. Without the library, creating either kind fails. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define COMPRESSION_DEFAULT_LEVEL 3
#define COMPRESSION_MAX_LEVEL 22

/* The most that one compressed record holds. Readers set this much aside for each. */
#define COMPRESSED_RECORD_INPUT MIB

/* The library's version, or NULL in a build without it. */
const char *compression_version(void);

enum sample_kind {
	SHORT_SAMPLES,
	SAMPLES_WITH_PRUNED_DUMPS,
	SAMPLES_WITH_FULL_DUMPS,
};

struct compressor;

[[nodiscard]] struct error *compressor_create(int level, enum sample_kind kind,
					      struct compressor **compressor);
void compressor_destroy(struct compressor *compressor);

/*
 * Makes room for an event of `size` bytes, which may add a finished record to `out`. Returns false
 * if no record could be sure to hold it.
 */
bool compressor_reserve(struct compressor *compressor, size_t size, struct buffer *out);
void compressor_add(struct compressor *compressor, const void *data, size_t size);

/* Adds the open record, if there is one, to `out`. */
void compressor_finish_record(struct compressor *compressor, struct buffer *out);

/* Starts a new stream, for a new file. */
void compressor_reset(struct compressor *compressor);

struct decompressor;

[[nodiscard]] struct error *decompressor_create(struct decompressor **decompressor);
void decompressor_destroy(struct decompressor *decompressor);

/* The data must stay in place until decompressor_read() has given all that it can. */
void decompressor_feed(struct decompressor *decompressor, const void *data, size_t size);

/* Gives up to `capacity` bytes. None means that it needs more data. */
[[nodiscard]] struct error *decompressor_read(struct decompressor *decompressor, void *to,
					      size_t capacity, size_t *size);
