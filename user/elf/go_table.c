// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "elf/go_table.h"

#include <string.h>

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1
#define LARGEST_HEADER 72
#define QUANTUM_AT 6
#define WORD_SIZE_AT 7

/* The words after the first eight bytes. */
enum header_word {
	FUNCTION_COUNT,
	FILE_COUNT,
	TEXT_START,
	NAMES,
	UNITS,
	FILES,
	VALUES,
	FUNCTIONS,
};

/* In a function's description. */
#define NAME_AT 4
#define FILES_AT 20
#define LINES_AT 24
#define UNIT_AT 32

static uint64_t read_number(const struct go_table *go, uint64_t at, size_t size)
{
	uint64_t number = 0;

	if (at < go->size && size <= go->size - at)
		memcpy(&number, go->header + at, size);
	return number;
}

static uint32_t read_u32(const struct go_table *go, uint64_t at)
{
	return read_number(go, at, sizeof(uint32_t));
}

static uint64_t header_word(const struct go_table *go, enum header_word word)
{
	size_t size = go->header[WORD_SIZE_AT] == 4 ? 4 : 8;

	return read_number(go, 8 + word * size, size);
}

static const char *read_name(const struct go_table *go, uint64_t at)
{
	const size_t longest = 4096;

	return at < go->size && memchr(go->header + at, '\0', MIN(go->size - at, longest))
		       ? (const char *)go->header + at
		       : nullptr;
}

bool go_table_open(const struct elf_view *view, struct go_table *go, struct symbol_table *table)
{
	struct section section, text;
	const Elf_Data *data =
		section_find(view, ".gopclntab", &section) ||
				section_find(view, ".data.rel.ro.gopclntab", &section)
			? section_data(view, elf_ndxscn(section.handle), MAX_TABLE_SIZE)
			: nullptr;
	struct go_table found = { data ? data->d_buf : nullptr, data ? data->d_size : 0 };

	if (found.size < LARGEST_HEADER || !section_find(view, ".text", &text) ||
	    (read_u32(&found, 0) != MAGIC_OF_1_18 && read_u32(&found, 0) != MAGIC_OF_1_20))
		return false;
	*go = (struct go_table){ found.header,
				 found.size,
				 header_word(&found, TEXT_START) ?: text.header.sh_addr,
				 header_word(&found, UNITS),
				 header_word(&found, FILES),
				 header_word(&found, VALUES),
				 header_word(&found, FUNCTIONS) };
	for (uint64_t i = 0; i < MIN(header_word(go, FUNCTION_COUNT), go->size / 8); i++) {
		uint64_t entry = go->functions + 8 * i;
		uint32_t description = read_u32(go, entry + 4);
		const char *name =
			read_name(go, header_word(go, NAMES) +
					      read_u32(go, go->functions + description + NAME_AT));

		if (name)
			symbol_table_add(table, (struct symbol){ go->text + read_u32(go, entry),
								 go->text + read_u32(go, entry + 8),
								 name, description });
	}
	return true;
}

static uint32_t read_varint(const struct go_table *go, uint64_t *at)
{
	uint32_t value = 0;

	for (unsigned shift = 0; shift < 32; shift += 7) {
		uint32_t byte = read_number(go, (*at)++, 1);

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/* A run of pairs: a zigzag change of the value, and for how many instructions that holds. */
static uint32_t value_at(const struct go_table *go, uint32_t run, uint64_t into)
{
	uint64_t at = go->values + run, reached = 0;
	uint32_t value = UINT32_MAX;

	for (uint32_t change; run && ((change = read_varint(go, &at)) || !reached);) {
		uint64_t length = (uint64_t)read_varint(go, &at) * go->header[QUANTUM_AT];

		value += change & 1 ? ~(change >> 1) : change >> 1;
		reached += length;
		if (into < reached)
			return value;
		if (!length)
			break;
	}
	return UINT32_MAX;
}

void go_table_find_line(const struct go_table *go, const struct symbol *symbol, uint64_t address,
			struct source_frame *frame)
{
	uint64_t description = go->functions + symbol->rank, into = address - symbol->start;
	uint32_t file = value_at(go, read_u32(go, description + FILES_AT), into);
	uint32_t line = value_at(go, read_u32(go, description + LINES_AT), into);
	uint64_t place = (uint64_t)read_u32(go, description + UNIT_AT) + file;

	/* The others are exported functions of C. */
	if (go->text + read_u32(go, description) != symbol->start || file == UINT32_MAX ||
	    line == UINT32_MAX)
		return;
	frame->file = read_name(go, go->files + read_u32(go, go->units + 4 * place));
	frame->line = line;
}
