// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbols/file_rules.h"

#include "elf/cfi.h"
#include "elf/cfi_extract.h"

void file_rules_free(struct file_rules *rules)
{
	for (size_t i = 0; i < MAX_OPEN_CFI; i++)
		cfi_close(TAKE_PTR(rules->open[i].cfi));
	rule_cache_free(&rules->cache);
}

static struct cfi *open_cfi(struct file_rules *rules, const struct module *module)
{
	for (size_t i = 0; i < MAX_OPEN_CFI; i++) {
		if (rules->open[i].key == module->binary.cfi_key)
			return rules->open[i].cfi;
	}

	AUTO_SYMBOL_FILES struct symbol_files files = finder_open(rules->finder, module, false);
	size_t slot = rules->opened++ % MAX_OPEN_CFI;

	if (files.debug.fd < 0 && cfi_is_scant(files.binary.fd)) {
		symbol_files_close(&files);
		files = finder_open(rules->finder, module, true);
	}

	AUTO_CLOSE int copy = cfi_extract(files.binary.fd, files.debug.fd);

	cfi_close(rules->open[slot].cfi);
	rules->open[slot].key = module->binary.cfi_key;
	return rules->open[slot].cfi = copy < 0 ? nullptr : cfi_open(copy);
}

const struct rule *file_rules_find(void *context, struct binary *binary, uint64_t offset)
{
	static const struct rule none = { RULE_NONE };
	const struct module *module = (const struct module *)binary;
	struct file_rules *rules = context;
	uint64_t key = binary->cfi_key, at = offset - offset % RULE_BLOCK;
	const struct rule *rule = rule_cache_find(&rules->cache, key, offset);
	union rule_space space;

	if (rule || module->kind != MODULE_BINARY)
		return rule ?: &none;

	struct cfi *cfi = open_cfi(rules, module);

	for (uint64_t left = RULE_BLOCK, size; left; left -= size, at += size) {
		size = cfi_find_rule(cfi, at, left, &space);
		rule_cache_add(&rules->cache, key, at, size, &space.rule);
	}
	return rule_cache_find(&rules->cache, key, offset) ?: &none;
}
