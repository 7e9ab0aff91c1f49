/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Copies a recording into one ordinary, uncompressed file. */
#pragma once

#include "perfdata/reader.h"

[[nodiscard]] struct error *decompress_recording(struct reader *reader, const char *path,
						 uint64_t *size);
