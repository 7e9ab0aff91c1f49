/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A difference as text, Markdown, JSON or a flame graph. The first two show `most` functions. */
#pragma once

#include "profile/difference.h"

void difference_write_text(FILE *out, const struct difference *difference, size_t most);
void difference_write_markdown(FILE *out, const struct difference *difference, size_t most);
void difference_write_json(FILE *out, const struct difference *difference, size_t most);
void difference_write_svg(FILE *out, const struct difference *difference);
