// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/compress.h"

#include <zstd.h>

#include "perfdata/format.h"

#define PAYLOAD_MAX (RECORD_MAX_SIZE - sizeof(struct perf_event_header))

/* With less room than this, a record is finished rather than filled with ever smaller blocks. */
#define LEAST_ROOM (40 * KIB)

/*
 * One zstd stream runs through all the records of a file, and is flushed at the end of each.
 * perf aborts on a record that yields nothing, so compressed bytes are never cut: input is taken
 * only while it would fit even if it did not shrink.
 */
struct compressor {
	ZSTD_CCtx *zstd;
	size_t input_size; /* of the open record */
	size_t unflushed;
	ZSTD_outBuffer output;
	uint8_t payload[PAYLOAD_MAX];
};

struct decompressor {
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer input;
};

const char *compression_version(void)
{
	return ZSTD_versionString();
}

/*
 * Samples repeat themselves too much to gain from the middle levels' large tables, and the workload
 * pushes large ones out of the CPU's cache between rounds. Stack dumps need a longer window.
 */
static void shrink_tables(ZSTD_CCtx *zstd, int level, enum sample_kind kind)
{
	/* Nearly all of them is zeros and repeats, which a quicker search finds as well. */
	if (kind == SAMPLES_WITH_PRUNED_DUMPS && level == COMPRESSION_DEFAULT_LEVEL) {
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, -1);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, 16);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 11);
		return;
	}
	if (level < 3 || level > 9)
		return;

	int hash_log = level == 3 ? 14 : level <= 6 ? 15 : 17;

	ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, hash_log);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_chainLog, hash_log - 1);
	if (level <= 6) {
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, kind == SHORT_SAMPLES ? 19 : 20);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_searchLog, 2);
	}
}

struct error *compressor_create(int level, enum sample_kind kind, struct compressor **out)
{
	struct compressor *compressor = NEW(struct compressor);

	compressor->zstd = must(ZSTD_createCCtx());
	compressor->output = (ZSTD_outBuffer){ compressor->payload, sizeof(compressor->payload) };
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
	shrink_tables(compressor->zstd, level, kind);
	*out = compressor;
	return nullptr;
}

void compressor_destroy(struct compressor *compressor)
{
	if (compressor)
		ZSTD_freeCCtx(compressor->zstd);
	free(compressor);
}

static void run(struct compressor *compressor, const void *data, size_t size,
		ZSTD_EndDirective directive)
{
	ZSTD_inBuffer input = { data, size };

	/* The output always has room, so only an allocation can fail. */
	if (ZSTD_isError(
		    ZSTD_compressStream2(compressor->zstd, &compressor->output, &input, directive)))
		must(nullptr);
}

static void flush(struct compressor *compressor)
{
	if (compressor->unflushed)
		run(compressor, "", 0, ZSTD_e_flush);
	compressor->unflushed = 0;
}

static bool fits(const struct compressor *compressor, size_t size)
{
	return compressor->input_size + size <= COMPRESSED_RECORD_INPUT &&
	       compressor->output.pos + ZSTD_COMPRESSBOUND(compressor->unflushed + size) <=
		       PAYLOAD_MAX;
}

bool compressor_reserve(struct compressor *compressor, size_t size, struct buffer *out)
{
	if (fits(compressor, size))
		return true;
	flush(compressor);
	if (!fits(compressor, MAX(size, LEAST_ROOM)))
		compressor_finish_record(compressor, out);
	return fits(compressor, size);
}

void compressor_add(struct compressor *compressor, const void *data, size_t size)
{
	run(compressor, data, size, ZSTD_e_continue);
	compressor->input_size += size;
	compressor->unflushed += size;
}

void compressor_finish_record(struct compressor *compressor, struct buffer *out)
{
	struct perf_event_header header = { RECORD_COMPRESSED };

	if (!compressor->input_size)
		return;
	flush(compressor);
	header.size = sizeof(header) + compressor->output.pos;
	buffer_add(out, &header, sizeof(header));
	buffer_add(out, compressor->payload, compressor->output.pos);
	compressor->input_size = compressor->output.pos = 0;
}

void compressor_reset(struct compressor *compressor)
{
	ZSTD_CCtx_reset(compressor->zstd, ZSTD_reset_session_only);
}

struct error *decompressor_create(struct decompressor **out)
{
	*out = NEW(struct decompressor);
	(*out)->zstd = must(ZSTD_createDCtx());
	return nullptr;
}

void decompressor_destroy(struct decompressor *decompressor)
{
	if (decompressor)
		ZSTD_freeDCtx(decompressor->zstd);
	free(decompressor);
}

void decompressor_feed(struct decompressor *decompressor, const void *data, size_t size)
{
	decompressor->input = (ZSTD_inBuffer){ data, size };
}

struct error *decompressor_read(struct decompressor *decompressor, void *to, size_t capacity,
				size_t *size)
{
	ZSTD_inBuffer *input = &decompressor->input;
	ZSTD_outBuffer output = { to, capacity };

	while (input->src && !output.pos) {
		size_t result = ZSTD_decompressStream(decompressor->zstd, &output, input);

		if (ZSTD_isError(result))
			return error_new("zstd: %s", ZSTD_getErrorName(result));
		if (input->pos == input->size && output.pos < capacity)
			*input = (ZSTD_inBuffer){};
	}
	*size = output.pos;
	return nullptr;
}
