/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The text file in which a JIT names its code: lines of "START SIZE NAME", in hexadecimal. */
#pragma once

#include "model/symbol_table.h"

/* Cuts the text into names. A later line has the higher rank. Lines of another form are skipped. */
void perf_map_parse(char *text, void (*take)(void *context, const struct symbol *symbol),
		    void *context);
