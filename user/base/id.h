/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Build-ids in user space. */
#pragma once

#include "base/text.h"
#include "build_id.h"

struct build_id id_from_bytes(const void *bytes, size_t size);
bool id_equal(const struct build_id *a, const struct build_id *b);
struct short_text id_text(const struct build_id *id);
