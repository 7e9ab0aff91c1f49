// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/kernel.h"

#include "base/hash.h"
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/io.h"
#include "model/id.h"

/* Only the last lines of /proc/kallsyms say where the text ends. Readers trim this to fit. */
#define TEXT_REACH (256 * MIB)

#define KERNEL_NOTES "/sys/kernel/notes"

struct module {
	UT_hash_handle hh;
	char name[64];
	uint64_t start, size;
	char *path;
};

/* Reading all of /proc/kallsyms is slow, but the start of the text comes early. */
static uint64_t find_text(const char **symbol)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *line = nullptr;
	size_t capacity = 0;

	while (file && getline(&line, &capacity, file) > 0) {
		bool is_stext = strstr(line, " _stext\n");

		if (is_stext || strstr(line, " _text\n")) {
			*symbol = is_stext ? "_stext" : "_text";
			return strtoull(line, nullptr, 16);
		}
	}
	return 0;
}

struct snapshot {
	const struct task_sink *sink;
	uint64_t other_code;
};

static struct build_id id_in_file(const char *notes_path)
{
	AUTO_BUFFER struct buffer notes = {};

	return read_file(notes_path, &notes) ? (struct build_id){}
					     : id_from_notes(notes.data, notes.size);
}

static void add(const char *path, uint64_t start, uint64_t size, uint64_t offset,
		const char *notes_path, const struct snapshot *snapshot)
{
	if (snapshot->other_code > start)
		size = MIN(size, snapshot->other_code - start);

	struct task_event event = {
		TASK_MAPPING,
		KERNEL_PID,
		0,
		TIME_BEFORE,
		.mapping = { start, start + size, offset, PROT_READ | PROT_EXEC, .path = path },
	};

	event.mapping.id = id_in_file(notes_path);
	snapshot->sink->take(snapshot->sink->context, &event);
}

static struct module *read_modules(void)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/modules", "re");
	AUTO_FREE char *line = nullptr;
	struct module *modules = nullptr;
	size_t capacity = 0;

	while (file && getline(&line, &capacity, file) > 0) {
		AUTO_FREE struct module *module = NEW(struct module);

		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, module->name,
			   &module->size, &module->start) == 3 &&
		    module->start) {
			/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): in uthash */
			HASH_ADD_STR(modules, name, module);
			module = nullptr;
		}
	}
	return modules;
}

/* Each line of modules.dep starts with a module's file, whose name has - where its own has _. */
static void find_module_files(struct module *modules)
{
	struct utsname system;

	uname(&system);

	AUTO_FREE char *list = format("/lib/modules/%s/modules.dep", system.release);
	AUTO_FCLOSE FILE *file = fopen(list, "re");
	AUTO_FREE char *line = nullptr;
	size_t capacity = 0;

	while (file && getline(&line, &capacity, file) > 0) {
		struct module *module;

		*strchrnul(line, ':') = '\0';

		AUTO_FREE char *name = must(strndup(basename(line), strcspn(basename(line), ".")));

		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';
		HASH_FIND_STR(modules, name, module);
		if (module && !module->path)
			module->path = format("/lib/modules/%s/%s", system.release, line);
	}
}

static int compare_modules(const struct module *a, const struct module *b)
{
	return (a->start > b->start) - (a->start < b->start);
}

/* A module's size counts its data too, which may lie elsewhere; so it ends by the next one. */
static void add_module(const struct module *module, const struct snapshot *snapshot)
{
	const struct module *next = module->hh.next;
	AUTO_FREE char *notes = format("/sys/module/%s/notes/.note.gnu.build-id", module->name);
	AUTO_FREE char *label = format("[%s]", module->name);

	add(module->path ?: label, module->start,
	    next ? MIN(module->size, next->start - module->start) : module->size, 0, notes,
	    snapshot);
}

struct build_id kernel_build_id(void)
{
	return id_in_file(KERNEL_NOTES);
}

bool kernel_snapshot(const struct task_sink *sink, uint64_t other_code)
{
	const struct snapshot snapshot = { sink, other_code };
	const char *symbol = nullptr;
	uint64_t text = find_text(&symbol), size = TEXT_REACH;

	if (!text)
		return false;

	AUTO_FREE char *name = format(KERNEL_NAME "%s", symbol);
	struct module *modules = read_modules();

	if (modules)
		find_module_files(modules);
	HASH_SORT(modules, compare_modules);
	for (const struct module *module = modules; module; module = module->hh.next) {
		if (module->start > text)
			size = MIN(size, module->start - text);
	}
	add(name, text, size, text, KERNEL_NOTES, &snapshot);

	struct module *module = modules;

	HASH_CLEAR(hh, modules);
	for (; module; free(TAKE(module, module->hh.next))) {
		add_module(module, &snapshot);
		free(module->path);
	}
	return true;
}
