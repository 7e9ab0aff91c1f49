/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Recognises a binary's text after a process has moved it onto anonymous or huge pages. */
#pragma once

#include "agent/locate.h"

/*
 * `request->mapped` is a mapping of the file, which tells where the binary was loaded. Returns the
 * part of `request->memory` that holds its text, byte for byte, or an empty range.
 */
struct range moved_text_match(const struct request *request, const struct located *binary);
