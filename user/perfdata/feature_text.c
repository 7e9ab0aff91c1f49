// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "base/text.h"
#include "perfdata/features.h"

/* A length, and that many bytes that end in a NUL. Returns NULL if they are not there. */
static const char *string_at(const struct buffer *section, size_t at, uint32_t *size)
{
	if (at > section->size || section->size - at < sizeof(*size))
		return nullptr;
	memcpy(size, section->data + at, sizeof(*size));
	at += sizeof(*size);
	return *size && *size <= section->size - at && !section->data[at + *size - 1]
		       ? (const char *)section->data + at
		       : nullptr;
}

const char *features_text(const struct features *features, int id)
{
	uint32_t size;

	return string_at(&features->sections[id], 0, &size) ?: "";
}

static bool has_key(const char *note, const char *key)
{
	return text_starts_with(note, key) && note[strlen(key)] == '=';
}

const char *features_find_note(const struct features *features, const char *key)
{
	uint32_t size;
	const char *text = string_at(&features->sections[FEATURE_VERSION], 0, &size);

	for (const char *at = text; at && at < text + size && *at; at += strlen(at) + 1) {
		if (has_key(at, key))
			return at + strlen(key) + 1;
	}
	return nullptr;
}

void features_add_note(struct features *features, const char *key, const char *value)
{
	AUTO_FREE char *note = format("%s=%s", key, value);
	AUTO_BUFFER struct buffer all = {};

	for (const char *at = features_text(features, FEATURE_VERSION); *at; at += strlen(at) + 1) {
		if (!has_key(at, key))
			buffer_add(&all, at, strlen(at) + 1);
	}
	buffer_add(&all, note, strlen(note) + 1);
	buffer_add_zeros(&all, FEATURE_STRING_ALIGN - all.size % FEATURE_STRING_ALIGN);
	buffer_add_u32(features_begin(features, FEATURE_VERSION), all.size);
	buffer_add(&features->sections[FEATURE_VERSION], all.data, all.size);
}

/* After two counts, each event has its attr, the number of its ids, its name and its ids. */
void features_name_events(const struct features *features, struct event_list *events)
{
	const struct buffer *section = &features->sections[FEATURE_EVENT_DESC];
	uint32_t counts[2] = {}, ids, size;
	size_t at = sizeof(counts);

	if (section->size >= at)
		memcpy(counts, section->data, at);
	for (size_t i = 0; i < MIN(counts[0], events->count); i++) {
		const char *name = string_at(section, at += counts[1] + sizeof(ids), &size);

		if (!name)
			return;
		memcpy(&ids, section->data + at - sizeof(ids), sizeof(ids));
		free(TAKE(events->events[i].name, must(strdup(name))));
		at += sizeof(size) + size + ids * sizeof(uint64_t);
	}
}
