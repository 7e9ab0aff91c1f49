// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/modules.h"

#include "base/buffer.h"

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
static void leave(struct binary *)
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
	AUTO_BUFFER struct buffer key = {};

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
	const struct numbered_module *module = region ? (const void *)region->binary : nullptr;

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
	auto recent = &modules->recent[((key.offset + (key.module << 40)) * GOLDEN_RATIO >> 40) %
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
