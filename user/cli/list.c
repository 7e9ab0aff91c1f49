// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/json.h"
#include "cli/commands.h"
#include "perfdata/inventory.h"
#include "perfdata/replay.h"
#include "store/layout.h"

#define LIST_VERSION 1

struct settings {
	const char *store;
	bool json, mappings;
};

static const struct option_spec options[] = {
	{ "mappings", 0, nullptr, "each mapping, not each binary",
	  OPTION_FIELD(struct settings, mappings) },
	{ "json", 0, nullptr, "print JSON", OPTION_FIELD(struct settings, json) },
	{ "buildid-dir", 0, "DIR", "the symbol store (default: ~/.debug)",
	  OPTION_FIELD(struct settings, store) },
};

/* Elements are printed as they come, so that memory does not grow with their number. */
static void print_element(struct json_object *element, size_t index)
{
	printf("%s\n%s", index ? "," : "", json_render(element, false));
}

static void set_id(struct json_object *object, const struct build_id *id)
{
	json_set_text(object, "id", id->size ? id_text(id).text : nullptr);
	json_set_bool(object, "derived", id_is_derived(id));
}

static void print_mapping(const struct task_event *event, bool json, size_t index)
{
	const struct mapping *mapping = &event->mapping;
	const char access[] = { mapping->prot & PROT_READ ? 'r' : '-',
				mapping->prot & PROT_WRITE ? 'w' : '-',
				mapping->prot & PROT_EXEC ? 'x' : '-',
				mapping->flags & MAP_SHARED ? 's' : 'p', '\0' };

	if (!json) {
		AUTO_FREE char *path = text_escape(mapping->path);

		printf("%" PRIu64 ".%06u %d/%d %" PRIx64 "-%" PRIx64 " %s %" PRIx64 " %s %s\n",
		       (uint64_t)(event->time / SECOND), (unsigned)(event->time % SECOND / 1000),
		       (int)event->pid, (int)event->tid, mapping->start, mapping->end, access,
		       mapping->offset, mapping->id.size ? id_text(&mapping->id).text : "-", path);
		return;
	}

	AUTO_JSON struct json_object *object = must(json_object_new_object());

	json_set_count(object, "time", event->time);
	json_object_object_add(object, "pid", json_object_new_int((int)event->pid));
	json_object_object_add(object, "tid", json_object_new_int((int)event->tid));
	json_set_count(object, "start", mapping->start);
	json_set_count(object, "length", mapping->end - mapping->start);
	json_set_count(object, "offset", mapping->offset);
	json_set_text(object, "access", access);
	set_id(object, &mapping->id);
	json_set_text(object, "path", mapping->path);
	print_element(object, index);
}

struct listing {
	const struct reader *reader;
	struct build_ids ids;
	struct error *error;
	bool json;
	size_t count;
};

static void list_event(void *context, const struct task_event *original)
{
	struct listing *listing = context;
	const struct reader *reader = listing->reader;
	struct task_event event = *original;

	/* The id of the kernel or of a module may have come just before it. */
	if (!listing->error)
		listing->error = build_ids_read(&listing->ids, &reader->features, reader->path);
	if (event.kind != TASK_MAPPING || event.mapping.is_function || listing->error ||
	    ferror(stdout))
		return;
	event.mapping.id = *build_ids_find(&listing->ids, &event.mapping);
	print_mapping(&event, listing->json, listing->count++);
}

static struct error *list_mappings(struct reader *reader, bool json)
{
	struct listing listing = { reader, .json = json };

	if (json)
		printf("{\"version\":%d,\"mappings\":[", LIST_VERSION);

	struct error *error = replay(reader, &(struct consumer){ list_event, .context = &listing });

	build_ids_free(&listing.ids);
	return error_first(listing.error, error);
}

static void print_binary(const struct listed_binary *binary, bool stored, bool json, size_t index)
{
	if (!json) {
		AUTO_FREE char *path = text_escape(binary->path);

		printf("%-40s %8" PRIu64 "  %-6s  %s%s\n",
		       binary->id.size ? id_text(&binary->id).text : "-", binary->mappings,
		       stored ? "yes" : "no", path,
		       id_is_derived(&binary->id) ? "  (derived id)" : "");
		return;
	}

	AUTO_JSON struct json_object *object = must(json_object_new_object());

	set_id(object, &binary->id);
	json_set_text(object, "path", binary->path);
	json_set_count(object, "mappings", binary->mappings);
	json_set_bool(object, "stored", stored);
	print_element(object, index);
}

static struct error *list_binaries(struct reader *reader, struct inventory *inventory,
				   const struct settings *settings)
{
	AUTO_FREE char *store = store_directory(settings->store, getenv("HOME"));
	size_t index = 0;

	TRY(inventory_read(inventory, reader));
	if (settings->json)
		printf("{\"version\":%d,\"binaries\":[", LIST_VERSION);
	else
		printf("%-40s %8s  %-6s  %s\n", "BUILD-ID", "MAPPINGS", "STORED", "PATH");
	for (const struct listed_binary *at = inventory->binaries; at; at = at->hh.next)
		print_binary(at, at->id.size && store_holds(store, &at->id), settings->json,
			     index++);
	return nullptr;
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	struct settings settings = {};
	int first;

	(void)all, (void)status;
	TRY(options_parse(&list_command, argc, argv, &settings, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (argc - first > 1)
		return error_new("give one recording: bidrec list FILE");

	AUTO(inventory_free) struct inventory inventory = {};
	AUTO_READER struct reader reader;

	struct error *error = reader_open(&reader, argv[first] ?: DEFAULT_RECORDING);

	if (error && error->code == ENOENT)
		return error_remedy(
			error,
			"this lists a recording's binaries, and perf's own 'list' its events");
	TRY(error);
	TRY(settings.mappings ? list_mappings(&reader, settings.json)
			      : list_binaries(&reader, &inventory, &settings));
	if (settings.json)
		printf("\n]}\n");
	return nullptr;
}

const struct command list_command = {
	"list",	 "[OPTIONS] [FILE]",  "List a recording's binaries or mappings.",
	options, ARRAY_SIZE(options), .run = run,
};
