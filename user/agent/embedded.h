/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* ELF files that are stored inside other files, such as the libraries of an uncompressed zip. */
#pragma once

#include "agent/protocol.h"

/*
 * Gives a copy of the ELF file in `outer` that a mapping is part of, if there is one, and where it
 * starts. Any thread may call it, and all calls together search only so far in a second.
 */
void embedded_find(const struct open_file *outer, const struct request *request,
		   struct open_file *inner, uint64_t *base);
