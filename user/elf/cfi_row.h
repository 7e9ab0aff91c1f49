/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns a row of CFI, as libdw gives it, into a rule. */
#pragma once

#include <elfutils/libdw.h>

#include "model/machine.h"
#include "model/rule.h"

/* `rule` starts zeroed, in a union rule_space. */
void cfi_row_convert(const struct machine *machine, Dwarf_Frame *frame, struct rule *rule);
