// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <zlib.h>

#include "pprof.pb-c.h"
#include "profile/pprof.h"

#define MAX_UNZIPPED (256 * MIB)

struct decoder {
	struct profile *profile;
	Pprof__Profile *message;
	struct interner mappings, functions, locations; /* ids, in the order of their messages */
};

static struct error *unzip(const struct buffer *gzipped, struct buffer *plain)
{
	z_stream zip = { .next_in = gzipped->data, .avail_in = gzipped->size };
	int result = inflateInit2(&zip, GZIP_WINDOW);

	while (result == Z_OK && plain->size <= MAX_UNZIPPED) {
		zip.next_out = buffer_extend(plain, zip.avail_out = 256 * KIB);
		result = inflate(&zip, Z_NO_FLUSH);
		plain->size -= zip.avail_out;
	}
	inflateEnd(&zip);
	if (result == Z_OK)
		return error_new("it unzips to more than 256 MiB");
	return result == Z_STREAM_END ? nullptr : error_new("its gzip data is damaged");
}

static const char *text(const struct decoder *decoder, int64_t index)
{
	return (uint64_t)index < decoder->message->n_texts ? decoder->message->texts[index] : "";
}

static uint32_t index_of(struct interner *ids, uint64_t id)
{
	return intern(ids, &id, sizeof(id));
}

static void read_location(struct decoder *decoder, const Pprof__Location *source)
{
	const Pprof__Profile *message = decoder->message;
	struct profile *profile = decoder->profile;
	uint32_t mapping = index_of(&decoder->mappings, source->mapping_id);
	struct location *location = APPEND(profile->locations, profile->location_count);

	*location = (struct location){ source->address, MIN(mapping, profile->binary_count - 1) };
	for (size_t i = source->n_lines; i--;) {
		uint32_t index = index_of(&decoder->functions, source->lines[i]->function_id);

		if (index < message->n_functions)
			profile_add_frame(profile, location,
					  text(decoder, message->functions[index]->name),
					  text(decoder, message->functions[index]->file),
					  source->lines[i]->line);
	}
	if (!location->frame_count)
		profile_add_frame(profile, location, "[unknown]", nullptr, 0);
}

static void read_labels(struct decoder *decoder, const Pprof__Sample *sample, struct stack *stack)
{
	static const char *const states[] = PPROF_STATES;

	for (size_t i = 0; i < sample->n_labels; i++) {
		const char *key = text(decoder, sample->labels[i]->key);
		const char *value = text(decoder, sample->labels[i]->text);

		if (!strcmp(key, PPROF_THREAD_LABEL))
			stack->comm = profile_add_text(decoder->profile, value);
		for (size_t j = 0; j < ARRAY_SIZE(states); j++) {
			if (!strcmp(key, PPROF_STATE_LABEL) && !strcmp(value, states[j]))
				stack->state = j;
		}
	}
}

/* The first value is the number of samples, and the last is the event's. */
static void read_sample(struct decoder *decoder, const Pprof__Sample *sample)
{
	AUTO_FREE struct stack *stack =
		must(calloc(1, sizeof(*stack) + sample->n_location_ids * sizeof(uint32_t)));
	size_t depth = 0;

	read_labels(decoder, sample, stack);
	for (size_t i = 0; i < sample->n_location_ids; i++) {
		stack->locations[depth] = index_of(&decoder->locations, sample->location_ids[i]);
		depth += stack->locations[depth] < decoder->profile->location_count;
	}
	if (!depth || !sample->n_values || sample->values[sample->n_values - 1] <= 0)
		return;

	double samples = (double)MAX(sample->values[0], 0);
	double value = (double)sample->values[sample->n_values - 1];

	profile_add_stack(decoder->profile, stack, depth,
			  (struct weight){ samples, value, value * value / MAX(samples, 1) });
}

static void read_message(struct decoder *decoder)
{
	const Pprof__Profile *message = decoder->message;
	const Pprof__ValueType *type = message->value_types[message->n_value_types - 1];
	struct profile *profile = decoder->profile;

	profile->event = text_escape(text(decoder, type->name));
	profile->is_time = !strcmp(text(decoder, type->unit), PPROF_TIME_UNIT);
	for (size_t i = 0; i <= message->n_mappings; i++) {
		const char *path =
			i < message->n_mappings ? text(decoder, message->mappings[i]->path) : "";

		index_of(&decoder->mappings,
			 i < message->n_mappings ? message->mappings[i]->id : 0);
		*APPEND(profile->binaries, profile->binary_count) = (struct profile_binary){
			profile_add_text(profile, path), profile_add_text(profile, basename(path)),
			!strcmp(path, "[kernel]") ? CODE_KERNEL : CODE_USER
		};
	}
	for (size_t i = 0; i < message->n_functions; i++)
		index_of(&decoder->functions, message->functions[i]->id);
	for (size_t i = 0; i < message->n_locations; i++) {
		if (index_of(&decoder->locations, message->locations[i]->id) ==
		    profile->location_count)
			read_location(decoder, message->locations[i]);
	}
	for (size_t i = 0; i < message->n_samples; i++)
		read_sample(decoder, message->samples[i]);
}

struct error *pprof_read(struct profile *profile, const struct buffer *gzipped)
{
	AUTO_BUFFER struct buffer plain = {};

	TRY(unzip(gzipped, &plain));

	struct decoder decoder = { profile,
				   pprof__profile__unpack(nullptr, plain.size, plain.data) };
	bool is_valid = decoder.message && decoder.message->n_value_types;

	if (is_valid)
		read_message(&decoder);
	if (decoder.message)
		pprof__profile__free_unpacked(decoder.message, nullptr);
	interner_free(&decoder.mappings);
	interner_free(&decoder.functions);
	interner_free(&decoder.locations);
	return is_valid ? nullptr : error_new("it is gzipped, but not a pprof file");
}
