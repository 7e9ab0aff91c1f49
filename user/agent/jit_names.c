// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "agent/jit_names.h"

#include <sys/mman.h>

#include "base/io.h"
#include "base/progress.h"
#include "elf/generate.h"
#include "model/id.h"
#include "model/jit_sample.h"
#include "model/perf_map.h"

/* How often functions may be matched with addresses, in all. Hostile ones can each cover all. */
#define MAX_MATCHES (64 * MIB)

struct match {
	struct jit_function function;
	uint64_t mapped, time;
};

struct search {
	struct jit_address *addresses; /* sorted */
	size_t count;
	struct jit_function
		*at_first;     /* for each, the last function that was there before its samples */
	struct match *matches; /* grown by APPEND */
	size_t match_count;
	uint64_t until, steps;
	bool is_inherited;
};

static size_t first_from(const struct search *search, uint64_t address)
{
	size_t low = 0, high = search->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (search->addresses[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void take_function(void *context, const struct jit_function *function)
{
	struct search *search = context;
	uint64_t time = search->is_inherited ? 0 : function->time;

	if (function->time > search->until)
		return;
	for (size_t i = first_from(search, function->symbol.start);
	     i < search->count && search->addresses[i].address < function->symbol.end &&
	     search->steps++ < MAX_MATCHES;
	     i++) {
		const struct jit_address *sampled = &search->addresses[i];

		if (time < sampled->first)
			search->at_first[i] = *function;
		else if (time < sampled->last && search->match_count < 16 * search->count + MIB)
			*APPEND(search->matches, search->match_count) =
				(struct match){ *function, sampled->mapped, time };
	}
}

static void take_symbol(void *search, const struct symbol *symbol)
{
	take_function(search, &(struct jit_function){ *symbol });
}

/* A dump has times, and so says more than a map. A map's last line may be half written. */
static void search_source(struct search *search, struct jit_contents *contents)
{
	uint8_t *end = contents->map.size ? memrchr(contents->map.data, '\n', contents->map.size)
					  : nullptr;

	if (end) {
		*end = '\0';
		perf_map_parse((char *)contents->map.data, take_symbol, search);
	}
	if (contents->dump.size)
		jitdump_parse(contents->dump.data, contents->dump.size, take_function, search);
	progress_note();
}

static int by_function(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return COMPARE(a->function.symbol.start, b->function.symbol.start)
		       ?: COMPARE(a->function.time, b->function.time)
		       ?: COMPARE((uintptr_t)a->function.symbol.name, (uintptr_t)b->function.symbol.name)
		       ?: COMPARE(a->mapped, b->mapped) ?: COMPARE(a->time, b->time);
}

/* Each function is in the file once, and is placed once for each mapping that it was sampled in. */
static void place(struct search *search, struct elf_image *image, struct buffer *placements)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < search->count; i++) {
		struct jit_address *sampled = &search->addresses[i];

		sampled->is_named = !!search->at_first[i].symbol.name;
		if (sampled->is_named)
			*APPEND(search->matches, search->match_count) =
				(struct match){ search->at_first[i], sampled->mapped,
						sampled->first - 1 };
	}
	if (search->match_count)
		qsort(search->matches, search->match_count, sizeof(*search->matches), by_function);
	for (size_t i = 0; i < search->match_count; i++) {
		const struct match *match = &search->matches[i], *before = i ? match - 1 : nullptr;
		const struct symbol *symbol = &match->function.symbol;
		bool is_known = before && before->function.symbol.name == symbol->name &&
				before->function.symbol.start == symbol->start &&
				before->function.time == match->function.time;

		if (!is_known)
			offset = elf_image_add(image, match->function);
		if (!is_known || before->mapped != match->mapped)
			buffer_add(placements,
				   &(struct jit_placement){ match->time, symbol->start, symbol->end,
							    offset },
				   sizeof(struct jit_placement));
	}
}

static void store_image(const struct stores *stores, const struct elf_image *image, uint32_t pid,
			struct reply *reply)
{
	AUTO_BUFFER struct buffer bytes = {};
	AUTO_FILE struct open_file file = { -1, FILE_COPY };
	AUTO_CLOSE int fd = memfd_create("bidrec-jit", MFD_CLOEXEC);
	struct build_id id = elf_image_write(image, &bytes);
	AUTO_FREE char *path = jit_image_path(pid, &id);

	if (!write_all(fd, bytes.data, bytes.size))
		file_adopt(&file, TAKE_FD(fd));
	FOR_EACH_STORE(role, stores) {
		reply->omitted[role].binary =
			store_add(&stores->by_role[role], &(struct store_path){ path, id, "elf" },
				  &file, nullptr);
		if (!reply->omitted[role].binary)
			reply->id = id;
	}
}

void jit_names_answer(struct jit_files *files, const struct stores *stores, int fd,
		      struct reply *reply)
{
	struct jit_contents contents[MAX_JIT_SOURCES] = {};
	AUTO(elf_image_free) struct elf_image image = {};
	AUTO_BUFFER struct buffer placements = {};
	struct jit_question question;

	if (!pread_all(fd, &question, sizeof(question), 0))
		return;

	size_t size = question.address_count * sizeof(struct jit_address);
	AUTO_FREE struct jit_address *addresses =
		NEW_ARRAY(struct jit_address, question.address_count);
	AUTO_FREE struct jit_function *at_first =
		NEW_ARRAY(struct jit_function, question.address_count);
	struct search search = { addresses, question.address_count, at_first };

	pread_all(fd, addresses, size, sizeof(question));
	for (size_t i = question.source_count; i--;) {
		contents[i] =
			jit_files_read(files, question.sources[i].token, question.sources[i].pid);
		search.until = question.sources[i].until;
		search.is_inherited = i;
		search_source(&search, &contents[i]);
	}
	place(&search, &image, &placements);
	if (placements.size)
		store_image(stores, &image, question.sources->pid, reply);
	FOR_EACH_STORE(role, stores)
		reply->omitted[role].debug = contents->denied ? OMITTED_DENIED : 0;
	if (pwrite_all(fd, addresses, size, sizeof(question)) ||
	    pwrite_all(fd, placements.data, placements.size, sizeof(question) + size))
		reply->id = (struct build_id){};
	for (size_t i = 0; i < question.source_count; i++) {
		buffer_free(&contents[i].map);
		buffer_free(&contents[i].dump);
	}
	free(search.matches);
}
