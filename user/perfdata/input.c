// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/input.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define PIECE_SIZE (256 * KIB)
#define HEADER_SIZE sizeof(struct perf_event_header)

static void window_free(struct window *window)
{
	buffer_free(&window->bytes);
	buffer_free(&window->aligned);
}

void input_free(struct input *input)
{
	window_free(&input->stored);
	window_free(&input->unpacked);
	decompressor_destroy(TAKE_PTR(input->decompressor));
}

struct error *input_damaged(const struct input *input, const char *fault)
{
	return error_new("%s is damaged at offset %" PRIu64 ": %s", input->name,
			 input->record_offset, fault);
}

static size_t available(const struct window *window)
{
	return window->bytes.size - window->used;
}

static const uint8_t *use(struct window *window, size_t size)
{
	window->used += size;
	return window->bytes.data + window->used - size;
}

/* Drops the used bytes, and points at room for a piece more. */
static uint8_t *make_room(struct window *window)
{
	size_t kept = available(window);

	if (window->used)
		memmove(window->bytes.data, window->bytes.data + window->used, kept);
	window->used = 0;
	window->bytes.size = kept;
	buffer_extend(&window->bytes, PIECE_SIZE);
	window->bytes.size = kept;
	return window->bytes.data + kept;
}

/* The size of the next record, or of a header while that is not all there. */
static size_t next_size(const struct window *window)
{
	struct perf_event_header header = { .size = HEADER_SIZE };

	if (available(window) >= HEADER_SIZE)
		memcpy(&header, window->bytes.data + window->used, HEADER_SIZE);
	return header.size;
}

/* Reads until `size` stored bytes are at hand, or the input ends. */
static struct error *fill(struct input *input, size_t size)
{
	struct window *stored = &input->stored;

	while (available(stored) < size) {
		uint64_t left = input->end - input->offset - available(stored);
		ssize_t count = read(input->fd, make_room(stored), MIN(left, PIECE_SIZE));

		if (count < 0)
			return error_errno(errno, "cannot read %s", input->name);
		if (!count)
			break;
		stored->bytes.size += count;
	}
	return nullptr;
}

struct error *input_take(struct input *input, size_t size, struct buffer *out)
{
	TRY(fill(input, size));
	if (available(&input->stored) < size)
		return input_damaged(input, "it ends inside a record's data");
	buffer_add(out, use(&input->stored, size), size);
	input->offset += size;
	return nullptr;
}

static const struct perf_event_header *use_record(struct window *window, size_t size)
{
	const void *bytes = use(window, size);

	if ((uintptr_t)bytes % 8 == 0)
		return bytes;
	window->aligned.size = 0;
	buffer_add(&window->aligned, bytes, size);
	return (const void *)window->aligned.data;
}

/* A record may begin in one compressed record and end in a later one. */
static struct error *next_unpacked(struct input *input, const struct perf_event_header **record)
{
	struct window *unpacked = &input->unpacked;
	size_t size;

	while (available(unpacked) < (size = next_size(unpacked))) {
		struct error *error = decompressor_read(input->decompressor, make_room(unpacked),
							PIECE_SIZE, &size);

		if (error)
			return error_first(input_damaged(input, error->message), error);
		if (!size)
			return nullptr;
		unpacked->bytes.size += size;
	}
	if (size < HEADER_SIZE)
		return input_damaged(input, "a compressed record holds one that is too short");
	*record = use_record(unpacked, size);
	return nullptr;
}

static struct error *skip(struct input *input)
{
	while (input->to_skip) {
		TRY(fill(input, 1));

		size_t step = MIN(input->to_skip, available(&input->stored));

		if (!step)
			return input_damaged(input, "it ends inside a hardware trace");
		use(&input->stored, step);
		input->offset += step;
		input->to_skip -= step;
	}
	return nullptr;
}

static struct error *next_stored(struct input *input, const struct perf_event_header **record)
{
	struct window *stored = &input->stored;

	TRY(skip(input));
	input->record_offset = input->offset;
	TRY(fill(input, HEADER_SIZE));
	TRY(fill(input, next_size(stored)));

	size_t size = next_size(stored);

	if (size < HEADER_SIZE)
		return input_damaged(input, "a record is shorter than its own header");
	if (available(stored) >= size) {
		*record = use_record(stored, size);
		input->offset += size;
		return nullptr;
	}
	/* A file that does not state its length may be one that was killed or is still growing. */
	input->cut_short = available(stored) || available(&input->unpacked);
	if (input->end != UINT64_MAX && input->offset < input->end)
		return input_damaged(input,
				     "the data ends inside a record, or before its stated size");
	return nullptr;
}

static struct error *unpack(struct input *input, const struct perf_event_header *record)
{
	const uint64_t *payload = (const uint64_t *)(record + 1);
	uint64_t size = record->size - HEADER_SIZE;

	if (record->type == RECORD_COMPRESSED_ALIGNED) {
		if (size < sizeof(*payload) || *payload > size - sizeof(*payload))
			return input_damaged(input, "a compressed record is shorter than it says");
		size = *payload++;
	}
	if (!input->decompressor)
		TRY(error_prefix(decompressor_create(&input->decompressor), "%s is compressed",
				 input->name));
	decompressor_feed(input->decompressor, payload, size);
	return nullptr;
}

static bool is_compressed(const struct perf_event_header *record)
{
	return record &&
	       (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED_ALIGNED);
}

struct error *input_next(struct input *input, const struct perf_event_header **record)
{
	for (;;) {
		*record = nullptr;
		if (input->decompressor)
			TRY(next_unpacked(input, record));
		if (is_compressed(*record))
			return input_damaged(input, "a compressed record holds another");
		if (*record)
			return nullptr;
		TRY(next_stored(input, record));
		if (!is_compressed(*record))
			return nullptr;
		TRY(unpack(input, *record));
	}
}
