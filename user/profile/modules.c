// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/modules.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/log.h"
#include "model/id.h"

#define QUIET_TIME (500 * MILLISECOND)

void modules_free(struct modules *modules)
{
	while (modules->count)
		free(modules->all[--modules->count]);
	free(modules->all);
	interner_free(&modules->keys);
	interner_free(&modules->locations);
}

static enum module_kind kind_of(uint32_t pid, const struct mapping *mapping)
{
	if (mapping->is_function)
		return MODULE_KERNEL_FUNCTION;
	if (pid == KERNEL_PID)
		return text_starts_with(mapping->path, KERNEL_NAME) ? MODULE_KERNEL
								    : MODULE_KERNEL_MODULE;
	if (is_generated_code(mapping))
		return MODULE_JIT;
	return *mapping->path == '/' || !strcmp(mapping->path, VDSO_NAME) ? MODULE_BINARY
									  : MODULE_UNKNOWN;
}

/* Their owner frees them all at once. */
static void leave(struct binary *binary __attribute__((unused)))
{
}

static void describe(struct modules *modules, const struct module *module)
{
	struct profile *profile = modules->profile;
	const char *path = module->kind == MODULE_KERNEL	    ? "[kernel]"
			   : module->kind == MODULE_KERNEL_FUNCTION ? "[bpf]"
								    : module->binary.path;
	bool is_jit = module->kind == MODULE_JIT || is_jit_image(path);
	bool is_users = module->kind == MODULE_BINARY || module->kind == MODULE_UNKNOWN;

	*APPEND(profile->binaries, profile->binary_count) =
		(struct profile_binary){ .path = profile_add_text(profile, path),
					 .kind = is_jit	    ? CODE_JIT
						 : is_users ? CODE_USER
							    : CODE_KERNEL,
					 .id = module->binary.id };
}

struct numbered_module *modules_get(struct modules *modules, uint32_t pid,
				    const struct mapping *mapping)
{
	enum module_kind kind = kind_of(pid, mapping);
	const char *path = kind == MODULE_JIT ? "[jit]" : mapping->path;
	uint64_t owner = kind == MODULE_JIT ? pid : mapping->id.size ? 0 : mapping->file.inode;
	uint64_t start = kind == MODULE_KERNEL ? mapping->offset ?: mapping->start : mapping->start;
	AUTO_BUFFER struct buffer key = { 0 };

	/* A 32-bit process has another vdso, which lies low. */
	buffer_add_u64(&key, strcmp(path, VDSO_NAME) ? owner : start > UINT32_MAX);
	buffer_add(&key, &mapping->id, sizeof(mapping->id));
	buffer_add(&key, path, strlen(path));

	uint32_t number = intern(&modules->keys, key.data, key.size);

	if (number < modules->count)
		return modules->all[number];

	struct numbered_module *made = NEW(struct numbered_module);

	path = (const char *)interned(&modules->keys, number) + key.size - strlen(path);
	made->module = (struct module){ { 1, leave, leave, .id = mapping->id, .file = mapping->file,
					  .path = path, .cfi_key = hash_words(0, number) },
					kind,
					pid,
					start };
	made->number = number;
	describe(modules, &made->module);
	if (kind == MODULE_KERNEL)
		modules->kernel = made;
	return *APPEND(modules->all, modules->count) = made;
}

static struct location_key key_of(struct modules *modules, uint32_t pid,
				  const struct region *region, uint64_t address, bool in_kernel)
{
	const struct numbered_module *module = region ? (const void *)region->binary : NULL;

	if (!module && in_kernel && !modules->kernel)
		modules_get(modules, KERNEL_PID, &(struct mapping){ .path = KERNEL_NAME });
	if (!module && in_kernel)
		return (struct location_key){ address, modules->kernel->number };
	if (!module && !modules->unknown)
		modules->unknown =
			modules_get(modules, 0, &(struct mapping){ .path = "[unknown]" });
	if (!module)
		return (struct location_key){ 0, modules->unknown->number };
	/* A child that has forked may go on to generate other code. */
	if (module->module.kind == MODULE_JIT && module->module.pid != pid)
		module = modules_get(modules, pid, &(struct mapping){ .path = ANONYMOUS_NAME });
	if (module->module.kind != MODULE_KERNEL && module->module.kind != MODULE_JIT)
		address += (in_kernel ? 0 : region->mapping.offset) - region->mapping.start;
	return (struct location_key){ address, module->number };
}

uint32_t modules_locate(struct modules *modules, uint32_t pid, const struct region *region,
			uint64_t address, bool in_kernel)
{
	struct location_key key = key_of(modules, pid, region, address, in_kernel);
	__auto_type recent =
		&modules->recent[((key.offset + (key.module << 40)) * GOLDEN_RATIO >> 40) %
				 RECENT_LOCATIONS];
	struct profile *profile = modules->profile;

	if (recent->number && !memcmp(&recent->key, &key, sizeof(key)))
		return recent->number - 1;
	recent->key = key;
	recent->number = intern(&modules->locations, &key, sizeof(key)) + 1;
	if (recent->number > profile->location_count)
		*APPEND(profile->locations, profile->location_count) =
			(struct location){ key.offset, key.module };
	return recent->number - 1;
}

/* The locations of one binary. */
struct batch {
	struct profile *profile;
	struct location **locations;
	struct source_place *places;
	size_t count;
	struct interner mangled;
	struct words demangled; /* for each of those */
};

static const char *readable(struct batch *batch, const char *name)
{
	uint32_t number = intern(&batch->mangled, &name, sizeof(name));

	if (number == batch->demangled.count) {
		AUTO_FREE char *text = demangle(name);

		words_add(&batch->demangled, text);
	}
	return batch->demangled.values[number];
}

/* Code with no name is called after its binary. */
static void take_places(void *context)
{
	struct batch *batch = context;
	struct profile *profile = batch->profile;
	const char *label =
		profile_text(profile, profile->binaries[batch->locations[0]->binary].label);
	AUTO_FREE char *unknown = *label == '[' ? format("%s", label) : format("[%s]", label);

	for (size_t i = 0; i < batch->count; i++) {
		const struct source_place *place = &batch->places[i];

		batch->locations[i]->is_named = place->count && place->frames->function;
		for (const struct source_frame *frame = place->frames;
		     frame && frame < place->frames + place->count; frame++)
			profile_add_frame(profile, batch->locations[i],
					  frame->function ? readable(batch, frame->function)
							  : unknown,
					  frame->file, frame->line);
		if (!place->count)
			profile_add_frame(profile, batch->locations[i], unknown, NULL, 0);
		free(place->frames);
	}
}

static void name_batch(struct modules *modules, struct naming *naming, struct location **locations,
		       size_t count)
{
	struct numbered_module *module = modules->all[locations[0]->binary];
	AUTO_FREE struct source_place *places = NEW_ARRAY(struct source_place, count);
	struct batch batch = { modules->profile, locations, places, count };

	for (size_t i = 0; i < count; i++)
		places[i].address = locations[i]->offset;
	module->lack = naming_find(naming, &module->module, places, count, take_places, &batch);
	interner_free(&batch.mangled);
	words_free(&batch.demangled);
}

/* Of those that were sampled and would have one label, each gets a longer one. */
static void label_binaries(struct profile *profile, const bool *is_used, int level)
{
	AUTO_FREE uint32_t *users = NEW_ARRAY(uint32_t, profile->texts.count);

	for (size_t i = 0; level && i < profile->binary_count; i++)
		users[profile->binaries[i].label] += is_used[i];
	for (size_t i = 0; i < profile->binary_count; i++) {
		struct profile_binary *binary = &profile->binaries[i];
		const char *path = profile_text(profile, binary->path);

		if (level && (users[binary->label] < 2 || *path != '/' || binary->kind == CODE_JIT))
			continue;

		AUTO_FREE char *label =
			level == 2 ? format("%s (%.8s)", path, id_text(&binary->id).text)
				   : format("%s", level ? path : basename(path));

		binary->has_namesake = level;
		binary->label =
			intern_text(&profile->texts, binary->kind == CODE_JIT ? "[jit]" : label);
	}
}

static int by_binary(const void *left, const void *right)
{
	const struct location *const *a = left, *const *b = right;

	return COMPARE((*a)->binary, (*b)->binary) ?: COMPARE((*a)->offset, (*b)->offset);
}

void modules_name(struct modules *modules, struct finder *finder, enum detail detail)
{
	struct profile *profile = modules->profile;
	AUTO(naming_free)
	struct naming naming = { finder, detail,
				 modules->kernel ? &modules->kernel->module : NULL };
	AUTO_FREE struct location **sorted = NEW_ARRAY(struct location *, profile->location_count);
	AUTO_FREE bool *is_used = NEW_ARRAY(bool, profile->binary_count);
	uint64_t began = clock_now();

	for (size_t i = 0; i < profile->location_count; i++)
		is_used[(sorted[i] = &profile->locations[i])->binary] = true;
	for (int level = 0; level < 3; level++)
		label_binaries(profile, is_used, level);
	qsort(sorted, profile->location_count, sizeof(struct location *), by_binary);
	for (size_t first = 0, end; first < profile->location_count; first = end) {
		const struct profile_binary *binary = &profile->binaries[sorted[first]->binary];
		AUTO_FREE char *status =
			format("bidrec: naming %s", profile_text(profile, binary->label));

		for (end = first;
		     end < profile->location_count && sorted[end]->binary == sorted[first]->binary;)
			end++;
		if (clock_now() > began + QUIET_TIME || getenv("DEBUGINFOD_URLS"))
			log_status(status);
		name_batch(modules, &naming, sorted + first, end - first);
	}
	log_status("");
}
