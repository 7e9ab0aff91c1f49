/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The records of one file or pipe, decompressed, in the order that they were written. */
#pragma once

#include "perfdata/compress.h"
#include "perfdata/format.h"

/* Bytes that have arrived and are not yet used. */
struct window {
	struct buffer bytes;
	size_t used;
	struct buffer aligned; /* a copy of the last record, if it lay at an odd place */
};

/* Set the first four members; the rest starts zeroed. */
struct input {
	int fd;
	const char *name;
	uint64_t offset; /* of the next stored record */
	uint64_t end;	 /* UINT64_MAX: as far as the file goes */

	uint64_t record_offset; /* of the stored record that held the last one given */
	uint64_t to_skip;	/* stored bytes that follow the last record, and are none */
	bool cut_short;		/* it ended inside a record */
	struct window stored, unpacked;
	struct decompressor *decompressor;
};

void input_free(struct input *input);

/* Gives an aligned record that lasts until the next call, or NULL at the end. */
[[nodiscard]] struct error *input_next(struct input *input,
				       const struct perf_event_header **record);

/* Adds to `out` the bytes that follow the last record. */
[[nodiscard]] struct error *input_take(struct input *input, size_t size, struct buffer *out);

/* An error that names the file, the place of the last record, and the fault. */
[[nodiscard]] struct error *input_damaged(const struct input *input, const char *fault);
