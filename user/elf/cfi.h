/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Looks up rules in call frame information, through libdw. Hostile bytes can make that take any
 * time or memory, so a recorder does it only in its rule server.
 */
#pragma once

#include "model/rule.h"

struct cfi;

/* `fd` is from cfi_extract(), and may be closed afterwards. NULL if it is of no use. */
struct cfi *cfi_open(int fd);
void cfi_close(struct cfi *cfi);

/*
 * Gives the rule at an offset in the binary's file, and returns for how many bytes it holds, from 1
 * to `most`. `cfi` may be NULL.
 */
uint64_t cfi_find_rule(struct cfi *cfi, uint64_t offset, uint64_t most, union rule_space *space);
