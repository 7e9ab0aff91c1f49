// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/moved_text.h"

#include <fcntl.h>
#include <string.h>

#include "base/io.h"
#include "base/proc.h"
#include "target/maps.h"

#define PIECE_SIZE (256 * KIB)

struct replacement_query {
	const struct request *request;
	bool replaced;
};

static bool is_same_bytes(int memory, uint64_t address, int file, uint64_t offset, uint64_t size)
{
	AUTO_FREE uint8_t *pieces = must(malloc(2 * PIECE_SIZE));

	for (uint64_t done = 0; done < size; done += PIECE_SIZE) {
		size_t step = MIN(size - done, PIECE_SIZE);

		if (!pread_all(memory, pieces, step, address + done) ||
		    !pread_all(file, pieces + PIECE_SIZE, step, offset + done) ||
		    memcmp(pieces, pieces + PIECE_SIZE, step))
			return false;
	}
	return true;
}

static struct range match_segment(const struct request *request, int memory, int file,
				  const struct elf_load *text, uint64_t bias)
{
	uint64_t page = getpagesize(), address = text->address + bias;
	uint64_t start = MAX(address, request->memory.start);
	uint64_t end = MIN(address + text->size, request->memory.end);
	uint64_t offset = text->offset + (start - address);

	if (!text->executable || start >= end || offset < start % page ||
	    !is_same_bytes(memory, start, file, offset, end - start))
		return (struct range){};
	return (struct range){ start - start % page, roundup(end, page), offset - start % page };
}

static bool check_replacement(void *context, const struct mapping *mapping)
{
	struct replacement_query *query = context;
	const struct range *memory = &query->request->memory;

	query->replaced = mapping->start < memory->end && mapping->end > memory->start &&
			  mapping->has_file && mapping->file.inode == query->request->file.inode;
	return !query->replaced && mapping->end < memory->end;
}

/* The memory is read later than it was mapped, and may by then be the library itself again. */
static bool is_still_a_copy(const struct request *request, pid_t task)
{
	struct replacement_query query = { request };

	return !proc_mappings(task, check_replacement, &query) && !query.replaced;
}

static struct range match_in(const struct request *request, const struct located *binary,
			     pid_t task)
{
	const struct elf_info *elf = &binary->elf;
	uint64_t known = request->mapped.offset - binary->base;
	AUTO_FREE char *path = format("/proc/%d/mem", task);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);

	/* Two segments can share a page of the file, so more than one may explain the mapping. */
	for (const struct elf_load *load = elf->loads; load < elf->loads + elf->load_count;
	     load++) {
		uint64_t bias = request->mapped.start - (load->address + known - load->offset);

		if (known + getpagesize() <= load->offset || known >= load->offset + load->size)
			continue;
		for (size_t i = 0; i < elf->load_count; i++) {
			struct range match = match_segment(request, memory, binary->file.fd,
							   &elf->loads[i], bias);

			if (match.end)
				return is_still_a_copy(request, task) ? match : (struct range){};
		}
	}
	return (struct range){};
}

struct range moved_text_match(const struct request *request, const struct located *binary)
{
	struct range match = match_in(request, binary, (pid_t)request->pid);

	if (!match.end && request->tid != request->pid)
		match = match_in(request, binary, (pid_t)request->tid);
	return match;
}
