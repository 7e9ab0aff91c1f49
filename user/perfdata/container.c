// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/container.h"

#include <string.h>

static_assert(sizeof(struct perf_event_attr) >= PERFDATA_ATTR_SIZE, "kernel headers too old");

void features_free(struct features *features)
{
	for (int id = 0; id < FEATURE_BITS; id++) {
		buffer_free(&features->sections[id]);
		features->present[id] = false;
	}
}

struct buffer *features_begin(struct features *features, int id)
{
	features->present[id] = true;
	features->sections[id].size = 0;
	return &features->sections[id];
}

void container_add_attr(struct buffer *out, const struct event *event)
{
	struct perf_event_attr copy = event_written_attr(event);

	copy.size = PERFDATA_ATTR_SIZE;
	if (!(copy.sample_type & PERF_SAMPLE_READ))
		copy.read_format &= PERF_FORMAT_ID | PERF_FORMAT_GROUP;
	buffer_add(out, &copy, PERFDATA_ATTR_SIZE);
}

void container_head(const struct event_list *events, struct file_header *header, struct buffer *out)
{
	const uint64_t entry_size = PERFDATA_ATTR_SIZE + sizeof(struct file_section);
	AUTO_BUFFER struct buffer ids = {};
	AUTO_BUFFER struct buffer attrs = {};

	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];
		struct file_section section = { sizeof(*header) + ids.size,
						event->id_count * sizeof(uint64_t) };

		buffer_add(&ids, event->ids, section.size);
		container_add_attr(&attrs, event);
		buffer_add(&attrs, &section, sizeof(section));
	}
	*header = (struct file_header){
		.magic = PERFDATA_MAGIC,
		.size = sizeof(*header),
		.attr_size = entry_size,
		.attrs = { sizeof(*header) + ids.size, attrs.size },
		.data = { sizeof(*header) + ids.size + attrs.size, 0 },
	};
	buffer_add(out, header, sizeof(*header));
	buffer_add(out, ids.data, ids.size);
	buffer_add(out, attrs.data, attrs.size);
}

void container_tail(const struct features *features, struct file_header *header, struct buffer *out)
{
	uint64_t offset = header->data.offset + header->data.size;

	for (int id = 0; id < FEATURE_BITS; id++)
		offset += features->present[id] ? sizeof(struct file_section) : 0;
	for (int id = 0; id < FEATURE_BITS; id++) {
		struct file_section section = { offset, features->sections[id].size };

		if (!features->present[id])
			continue;
		header->features[id / 64] |= 1ULL << (id % 64);
		buffer_add(out, &section, sizeof(section));
		offset += section.size;
	}
	for (int id = 0; id < FEATURE_BITS; id++) {
		if (features->present[id])
			buffer_add(out, features->sections[id].data, features->sections[id].size);
	}
}

static void add_record_header(struct buffer *out, uint32_t type, size_t body_size)
{
	struct perf_event_header header = { .type = type, .size = sizeof(header) + body_size };

	buffer_add(out, &header, sizeof(header));
}

void container_pipe_head(const struct event_list *events, struct buffer *out)
{
	const size_t most_ids =
		(RECORD_MAX_SIZE - sizeof(struct perf_event_header) - PERFDATA_ATTR_SIZE) / 8;
	struct pipe_header header = { PERFDATA_MAGIC, sizeof(header) };

	buffer_add(out, &header, sizeof(header));
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->events[i];
		size_t ids_size = MIN(event->id_count, most_ids) * sizeof(uint64_t);

		add_record_header(out, RECORD_ATTR, PERFDATA_ATTR_SIZE + ids_size);
		container_add_attr(out, event);
		buffer_add(out, event->ids, ids_size);
	}
}

/* Its data follows it, and so has no limit. */
static void add_tracing_record(const struct features *features, struct buffer *out)
{
	const struct buffer *section = &features->sections[FEATURE_TRACING_DATA];

	if (!features->present[FEATURE_TRACING_DATA])
		return;
	add_record_header(out, RECORD_TRACING_DATA, sizeof(uint64_t));
	buffer_add_u64(out, roundup(section->size, 8));
	buffer_add(out, section->data, section->size);
	buffer_add_zeros(out, -section->size % 8);
}

void container_feature_records(const struct features *features, struct buffer *out)
{
	for (int id = 0; id < FEATURE_BITS; id++) {
		const struct buffer *section = &features->sections[id];
		size_t padded = roundup(section->size, 8);

		if (id == FEATURE_TRACING_DATA)
			continue;
		/* A command line can outgrow a record. No reader depends on it. */
		if (!features->present[id] || padded + 16 > RECORD_MAX_SIZE)
			continue;
		add_record_header(out, RECORD_FEATURE, sizeof(uint64_t) + padded);
		buffer_add_u64(out, id);
		buffer_add(out, section->data, section->size);
		buffer_add_zeros(out, padded - section->size);
	}
	add_tracing_record(features, out);
}

void container_end_features(struct buffer *out)
{
	add_record_header(out, RECORD_FEATURE, sizeof(uint64_t));
	buffer_add_u64(out, FEATURE_END);
}

void features_add_string(struct buffer *out, const char *text)
{
	size_t length = strlen(text), padded = roundup(length + 1, FEATURE_STRING_ALIGN);

	buffer_add_u32(out, padded);
	buffer_add(out, text, length);
	buffer_add_zeros(out, padded - length);
}
