/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Fetches files from the servers in $DEBUGINFOD_URLS. */
#pragma once

#include "model/id.h"

struct debuginfod;

/* Returns a descriptor for the debug file or the binary with an id, or -1. `*client` starts NULL.
 */
int debuginfod_open(struct debuginfod **client, const struct build_id *id, bool debug_file);
void debuginfod_close(struct debuginfod *client);
