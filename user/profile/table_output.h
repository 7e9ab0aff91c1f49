/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A table as text for 80 columns, or as JSON. */
#pragma once

#include "profile/table.h"

/* Both write the first `most` rows. */
void table_write_text(FILE *out, const struct table *table, const struct profile *profile,
		      size_t most);
void table_write_json(FILE *out, const struct table *table, const struct profile *profile,
		      size_t most);

/* Writes a text in a column of some width, and leaves out its middle if need be. */
void write_cell(FILE *out, const char *text, int width, bool pads);

/* Writes a sentence, in lines of 80 columns. */
void write_wrapped(FILE *out, const char *text);
