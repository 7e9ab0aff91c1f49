// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbols/naming.h"

#include <fcntl.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "base/io.h"
#include "capture/kernel.h"
#include "model/id.h"
#include "model/perf_map.h"
#include "model/task_event.h"

#define LONGEST_NAME (8 * KIB)
/* No function of the kernel is longer, and what follows the last has no symbol. */
#define LONGEST_IN_KERNEL (256 * KIB)

void naming_free(struct naming *naming)
{
	symbol_table_free(&naming->kallsyms);
}

struct demangling {
	char text[LONGEST_NAME];
	size_t size;
	jmp_buf too_long;
};

/* A short name can stand for one of any length. The demanglers hold no memory meanwhile. */
static void add_piece(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	if (size >= sizeof(demangling->text) - demangling->size)
		longjmp(demangling->too_long, 1);
	memcpy(demangling->text + demangling->size, piece, size);
	demangling->size += size;
}

static bool try_demangler(int (*demangler)(const char *, int, demangle_callbackref, void *),
			  const char *name, struct demangling *demangling)
{
	demangling->size = 0;
	if (setjmp(demangling->too_long))
		return false;
	return demangler(name, DMGL_NO_OPTS, add_piece, demangling);
}

char *demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	struct demangling demangling;

	if (*name != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return must(strndup(name, LONGEST_NAME));

	AUTO_FREE char *bare = must(strndup(name, suffix - name));

	if (try_demangler(rust_demangle_callback, bare, &demangling) ||
	    try_demangler(cplus_demangle_v3_callback, bare, &demangling))
		return format("%.*s%s", (int)demangling.size, demangling.text,
			      strcmp(suffix, "@plt") ? "" : suffix);
	return must(strndup(name, LONGEST_NAME));
}

/* Returns the address of one symbol. A line is "ADDRESS TYPE NAME", and maybe a tab and a module.
 */
static uint64_t parse_kallsyms(char *text, const char *wanted, struct symbol_table *table)
{
	uint64_t found = 0;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		uint64_t address = strtoull(line, &line, 16);

		if (strnlen(line, 4) < 4)
			continue;

		char type = line[1], *name = line + 3;

		*strchrnul(name, '\t') = '\0';
		found = strcmp(name, wanted) ? found : address;
		if (strchr("tTwW", type) && *name != '$')
			symbol_table_add(table,
					 (struct symbol){ address, address + LONGEST_IN_KERNEL,
							  name, (type == 'T') + (type != 'W') });
	}
	return found;
}

/* The kernel lies elsewhere after each boot, and its modules do not move with it. */
static void read_kallsyms(struct naming *naming)
{
	const struct module *kernel = naming->kernel;
	struct build_id running = kernel_build_id();
	const struct build_id *id = &kernel->binary.id;
	char *text = id->size ? finder_read(naming->finder, id, "kallsyms") : nullptr;

	if (!text && (id->size ? id_equal(id, &running) : naming->finder->is_same_machine))
		text = read_text("/proc/kallsyms");
	if (!text)
		return;

	uint64_t anchor =
		parse_kallsyms(symbol_table_own(&naming->kallsyms, text),
			       kernel->binary.path + strlen(KERNEL_NAME), &naming->kallsyms);

	naming->kernel_shift = anchor - kernel->start;
	if (!anchor || (!id->size && naming->kernel_shift))
		symbol_table_free(&naming->kallsyms);
	symbol_table_sort(&naming->kallsyms);
}

static bool name_from_table(const struct symbol_table *table, uint64_t shift, uint64_t least,
			    struct source_place *places, size_t count)
{
	bool found = false;

	for (struct source_place *place = places; place < places + count; place++) {
		const struct symbol *symbol = symbol_table_find(table, place->address + shift);

		if (symbol && symbol->start >= least)
			APPEND(place->frames, place->count)->function = symbol->name;
		found |= place->count;
	}
	return found;
}

static bool name_in_kernel(struct naming *naming, const struct module *module,
			   struct source_place *places, size_t count)
{
	LOCKED(&naming->mutex);

	if (naming->kernel && !TAKE(naming->read_kallsyms, true))
		read_kallsyms(naming);
	if (module->kind == MODULE_KERNEL)
		return name_from_table(&naming->kallsyms, naming->kernel_shift, 0, places, count);
	return !naming->kernel_shift &&
	       name_from_table(&naming->kallsyms, module->start, module->start, places, count);
}

static void add_generated(void *table, const struct symbol *symbol)
{
	symbol_table_add(table, *symbol);
}

/* Anybody can write to /tmp. */
static char *read_own_map(const char *name)
{
	AUTO_FREE char *path = format("/tmp/%s", name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	AUTO_BUFFER struct buffer text = {};
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    (geteuid() && status.st_uid && status.st_uid != geteuid()) ||
	    read_descriptor(fd, &text))
		return nullptr;
	return (char *)TAKE_PTR(text.data);
}

static void read_perf_map(const struct finder *finder, uint32_t pid, struct symbol_table *table)
{
	AUTO_FREE char *name = format("perf-%u.map", pid);
	char *text = finder_read(finder, nullptr, name);

	if (!text && finder->is_same_machine)
		text = read_own_map(name);
	if (text)
		perf_map_parse(symbol_table_own(table, text), add_generated, table);
	symbol_table_sort(table);
}

static enum lack name_in_binary(struct naming *naming, const struct module *module,
				struct source_place *places, size_t count,
				void (*take)(void *context), void *context)
{
	AUTO_SYMBOL_FILES struct symbol_files files = finder_open(naming->finder, module, true);
	struct elf_names *names = elf_names_open(files.binary.fd, files.debug.fd);
	enum lack lack = files.binary.fd < 0		 ? LACKS_FILE
			 : elf_names_are_stripped(names) ? LACKS_SYMBOLS
							 : LACKS_NOTHING;

	elf_names_find(names, places, count, naming->detail);
	take(context);
	elf_names_close(names);
	return lack;
}

enum lack naming_find(struct naming *naming, const struct module *module,
		      struct source_place *places, size_t count, void (*take)(void *context),
		      void *context)
{
	AUTO(symbol_table_free) struct symbol_table table = {};
	bool in_kernel = module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE;
	bool is_named = in_kernel && name_in_kernel(naming, module, places, count);

	if (module->kind == MODULE_BINARY || (module->kind == MODULE_KERNEL_MODULE && !is_named))
		return name_in_binary(naming, module, places, count, take, context);
	if (module->kind == MODULE_JIT)
		read_perf_map(naming->finder, module->pid, &table);
	if (module->kind == MODULE_KERNEL_FUNCTION)
		symbol_table_add(&table, (struct symbol){ 0, UINT64_MAX, module->binary.path });
	is_named |= name_from_table(&table, 0, 0, places, count);
	take(context);
	return is_named ? LACKS_NOTHING : LACKS_FILE;
}
