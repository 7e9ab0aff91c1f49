// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/jitdump.h"

#include <string.h>

#include "base/text.h"

#define MAGIC 0x4a695444
#define HAS_OTHER_CLOCK 1

enum record_kind {
	CODE_LOAD,
	CODE_MOVE,
	DEBUG_INFO,
};

struct header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_head {
	uint32_t kind, size;
	uint64_t time;
};

/* The name follows, and then the code. */
struct load {
	uint32_t pid, tid;
	uint64_t address, code_address, size, index;
};

struct move {
	uint32_t pid, tid;
	uint64_t address, from, to, size, index;
};

/* It comes before its function. */
struct debug_info {
	uint64_t code_address, count;
};

/* A file's name follows. */
struct entry {
	uint64_t address;
	uint32_t line, column;
};

struct parser {
	struct numbered {
		uint64_t index;
		struct jit_function function;
	} *loaded; /* grown by APPEND */
	size_t count;
	struct jit_function next; /* its lines */
};

static bool take_bytes(const uint8_t **at, const uint8_t *end, void *to, size_t size)
{
	if ((size_t)(end - *at) < size)
		return false;
	memcpy(to, TAKE(*at, *at + size), size);
	return true;
}

/* V8 adds the size of the header that perf inject once put before the code. */
static uint64_t bias_of(const char *name)
{
	const uint64_t elf_header = 0x40;

	return text_starts_with(name, "JS:") || text_starts_with(name, "LazyCompile:") ? elf_header
										       : 0;
}

static struct jit_function *take_load(struct parser *parser, const uint8_t *at, const uint8_t *end)
{
	struct jit_function function = TAKE(parser->next, (struct jit_function){});
	struct load load;

	if (!take_bytes(&at, end, &load, sizeof(load)) || !memchr(at, '\0', end - at))
		return nullptr;
	if (function.lines_start != load.code_address)
		function = (struct jit_function){};
	function.symbol = (struct symbol){ load.code_address, load.code_address + load.size,
					   (const char *)at };
	function.lines_start += bias_of(function.symbol.name);
	*APPEND(parser->loaded, parser->count) = (struct numbered){ load.index, function };
	return &parser->loaded[parser->count - 1].function;
}

static int by_index(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return COMPARE(a->index, b->index);
}

/* A runtime numbers its functions as it makes them. */
static struct jit_function *take_move(struct parser *parser, const uint8_t *at, const uint8_t *end)
{
	struct move move;
	struct numbered *found = parser->count && take_bytes(&at, end, &move, sizeof(move))
					 ? bsearch(&(struct numbered){ move.index }, parser->loaded,
						   parser->count, sizeof(*found), by_index)
					 : nullptr;

	if (!found || found->function.symbol.start != move.from)
		return nullptr;
	found->function.symbol.start = move.to;
	found->function.symbol.end = move.to + move.size;
	return &found->function;
}

void jitdump_parse(const uint8_t *bytes, size_t size,
		   void (*take)(void *context, const struct jit_function *function), void *context)
{
	const uint8_t *at = bytes, *end = bytes + size;
	struct parser parser = {};
	struct record_head head;
	struct debug_info info;
	struct header header;

	if (!take_bytes(&at, end, &header, sizeof(header)) || header.magic != MAGIC ||
	    header.size > size)
		return;
	for (at = bytes + MAX(header.size, sizeof(header));
	     take_bytes(&at, end, &head, sizeof(head)) && head.size >= sizeof(head) &&
	     head.size - sizeof(head) <= (size_t)(end - at);) {
		const uint8_t *body = TAKE(at, at + head.size - sizeof(head));
		struct jit_function *function =
			head.kind == CODE_LOAD	 ? take_load(&parser, body, at)
			: head.kind == CODE_MOVE ? take_move(&parser, body, at)
						 : nullptr;

		if (head.kind == DEBUG_INFO && take_bytes(&body, at, &info, sizeof(info)))
			parser.next = (struct jit_function){ .lines = body,
							     .lines_end = at,
							     .lines_start = info.code_address };
		if (!function || function->symbol.start >= function->symbol.end)
			continue;
		function->time = header.flags & HAS_OTHER_CLOCK ? 0 : head.time;
		take(context, function);
	}
	free(parser.loaded);
}

bool jit_next_line(struct jit_function *function, struct jit_line *line)
{
	const uint8_t *end = function->lines_end;
	struct entry entry;

	if (!function->lines || !take_bytes(&function->lines, end, &entry, sizeof(entry)) ||
	    !memchr(function->lines, '\0', end - function->lines))
		return false;

	const char *file = (const char *)function->lines;

	function->lines += strlen(file) + 1;
	/* This byte stands for the name before. */
	*line = (struct jit_line){ entry.address - function->lines_start, entry.line,
				   strcmp(file, "\xff") ? file : line->file ?: "" };
	return true;
}
