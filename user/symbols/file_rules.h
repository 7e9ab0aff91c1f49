/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Gives the unwinder its rules straight from the files of a recording's modules. */
#pragma once

#include "symbols/finder.h"
#include "unwind/rule_cache.h"

#define MAX_OPEN_CFI 256

/* Set the first member; the rest starts zeroed. */
struct file_rules {
	struct finder *finder;
	struct rule_cache cache;
	struct {
		uint64_t key;
		struct cfi *cfi;
	} open[MAX_OPEN_CFI];
	size_t opened;
};

void file_rules_free(struct file_rules *rules);

/* A struct unwinder's function. The binary is that of a struct module. */
const struct rule *file_rules_find(void *rules, struct binary *binary, uint64_t offset);
