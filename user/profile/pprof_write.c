// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <zlib.h>

#include "model/id.h"
#include "pprof.pb-c.h"
#include "profile/pprof.h"

/* Each element of a repeated field is packed as a message of its own; joined, they are one. */
struct encoder {
	ProtobufCBuffer base;
	struct profile *profile;
	FILE *out;
	z_stream zip;
	struct buffer plain;
	struct interner functions; /* a name and a file */
};

static void take_bytes(ProtobufCBuffer *base, size_t size, const uint8_t *bytes)
{
	buffer_add(&((struct encoder *)base)->plain, bytes, size);
}

static void compress_plain(struct encoder *encoder, int flush)
{
	uint8_t piece[64 * KIB];

	encoder->zip.next_in = encoder->plain.data;
	encoder->zip.avail_in = TAKE(encoder->plain.size, 0);
	do {
		encoder->zip.next_out = piece;
		encoder->zip.avail_out = sizeof(piece);
		deflate(&encoder->zip, flush);
		fwrite(piece, 1, sizeof(piece) - encoder->zip.avail_out, encoder->out);
	} while (!encoder->zip.avail_out);
}

static void write_part(struct encoder *encoder, const Pprof__Profile *part)
{
	pprof__profile__pack_to_buffer(part, &encoder->base);
	if (encoder->plain.size >= 64 * KIB)
		compress_plain(encoder, Z_NO_FLUSH);
}

#define MESSAGE(kind) .base = PROTOBUF_C_MESSAGE_INIT(&pprof__##kind##__descriptor)
#define WRITE_ONE(encoder, field, value)                                                           \
	write_part(encoder, &(Pprof__Profile){ MESSAGE(profile), .n_##field = 1,                   \
					       .field = (typeof(value)[]){ value } })

static int64_t text(struct encoder *encoder, const char *value)
{
	return profile_add_text(encoder->profile, value);
}

static void write_value_type(struct encoder *encoder, const char *name, const char *unit)
{
	Pprof__ValueType type = { MESSAGE(value_type), .name = text(encoder, name),
				  .unit = text(encoder, unit) };

	WRITE_ONE(encoder, value_types, &type);
}

static void write_sample(struct encoder *encoder, size_t number)
{
	static const char *const states[] = PPROF_STATES;
	const struct weight *weight = &encoder->profile->weights[number];
	size_t depth;
	const struct stack *stack = profile_stack(encoder->profile, number, &depth);
	AUTO_FREE uint64_t *ids = NEW_ARRAY(uint64_t, depth);
	Pprof__Label thread = { MESSAGE(label), .key = text(encoder, PPROF_THREAD_LABEL),
				.text = stack->comm };
	Pprof__Label state = { MESSAGE(label), .key = text(encoder, PPROF_STATE_LABEL),
			       .text = text(encoder, states[stack->state]) };
	Pprof__Sample sample = { MESSAGE(sample),
				 .n_location_ids = depth,
				 .location_ids = ids,
				 .n_values = 2,
				 .values = (int64_t[]){ (int64_t)weight->samples,
							(int64_t)weight->value },
				 .n_labels = 1 + !!stack->state,
				 .labels = (Pprof__Label *[]){ &thread, &state } };

	for (size_t i = 0; i < depth; i++)
		ids[i] = stack->locations[i] + 1;
	if (weight->value > 0)
		WRITE_ONE(encoder, samples, &sample);
}

/* Each binary is placed at 0, so that addresses are offsets in its file. */
static void write_mapping(struct encoder *encoder, size_t number)
{
	const struct profile_binary *binary = &encoder->profile->binaries[number];
	Pprof__Mapping mapping = { MESSAGE(mapping),
				   .id = number + 1,
				   .end = UINT64_MAX,
				   .path = binary->path,
				   .build_id = text(encoder, id_text(&binary->id).text),
				   .has_functions = true,
				   .has_files = true,
				   .has_lines = true,
				   .has_inlined = true };

	WRITE_ONE(encoder, mappings, &mapping);
}

static uint64_t function_id(struct encoder *encoder, const struct named_frame *frame)
{
	const uint32_t key[] = { profile_function(encoder->profile, frame->function)->name,
				 frame->file };
	size_t known = encoder->functions.count;
	Pprof__Function function = { MESSAGE(function),
				     .id = intern(&encoder->functions, key, sizeof(key)) + 1,
				     .name = key[0], .file = key[1] };

	if (function.id > known)
		WRITE_ONE(encoder, functions, &function);
	return function.id;
}

static void write_location(struct encoder *encoder, size_t number)
{
	const struct location *own = &encoder->profile->locations[number];
	AUTO_FREE Pprof__Line *lines = NEW_ARRAY(Pprof__Line, own->frame_count);
	AUTO_FREE Pprof__Line **pointers = NEW_ARRAY(Pprof__Line *, own->frame_count);
	Pprof__Location location = { MESSAGE(location),
				     .id = number + 1,
				     .mapping_id = own->binary + 1,
				     .address = own->offset,
				     .n_lines = own->frame_count,
				     .lines = pointers };

	for (size_t i = 0; i < own->frame_count; i++) {
		const struct named_frame *frame = &encoder->profile->frames[own->first_frame + i];

		lines[i] = (Pprof__Line){ MESSAGE(line), .function_id = function_id(encoder, frame),
					  .line = frame->line };
		pointers[own->frame_count - 1 - i] = &lines[i];
	}
	WRITE_ONE(encoder, locations, &location);
}

/* Readers take the first for the program. */
static void write_mappings(struct encoder *encoder)
{
	const struct profile *profile = encoder->profile;
	AUTO_FREE bool *is_owed = NEW_ARRAY(bool, profile->binary_count + 1);
	size_t heaviest = 0, depth;

	for (size_t i = 0; i < profile->location_count; i++)
		is_owed[profile->locations[i].binary + 1] = true;
	for (size_t i = 0; i < profile->stacks.count; i++)
		heaviest =
			profile->weights[i].value > profile->weights[heaviest].value ? i : heaviest;

	uint32_t program =
		profile->stacks.count ? profile_stack(profile, heaviest, &depth)->program : 0;

	if (TAKE(is_owed[program], false))
		write_mapping(encoder, program - 1);
	for (size_t i = 0; i < profile->binary_count; i++) {
		if (is_owed[i + 1])
			write_mapping(encoder, i);
	}
}

void pprof_write(FILE *out, struct profile *profile)
{
	struct encoder encoder = { { take_bytes }, profile, out };
	const int memory_level = 8, level = 3;

	if (deflateInit2(&encoder.zip, level, Z_DEFLATED, GZIP_WINDOW, memory_level,
			 Z_DEFAULT_STRATEGY))
		must(nullptr);
	write_value_type(&encoder, PPROF_COUNT_TYPE, "count");
	write_value_type(&encoder, profile->event ?: "unknown",
			 profile->is_time ? PPROF_TIME_UNIT : "count");
	for (size_t i = 0; i < profile->stacks.count; i++)
		write_sample(&encoder, i);
	write_mappings(&encoder);
	for (size_t i = 0; i < profile->location_count; i++)
		write_location(&encoder, i);
	for (size_t i = 0; i < profile->notes.count; i++) {
		int64_t comment = text(&encoder, profile->notes.values[i]);

		WRITE_ONE(&encoder, comments, comment);
	}
	for (size_t i = 0; i < profile->texts.count; i++)
		WRITE_ONE(&encoder, texts, (char *)profile_text(profile, i));
	compress_plain(&encoder, Z_FINISH);
	deflateEnd(&encoder.zip);
	buffer_free(&encoder.plain);
	interner_free(&encoder.functions);
}
