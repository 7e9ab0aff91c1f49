/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The only process that parses CFI during a recording. It has no privileges, can open nothing, and
 * has limits on its time and memory. If a binary kills it, the next one leaves that binary out.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/util.h"

/* For a block of RULE_BLOCK bytes. */
struct rule_query {
	uint64_t key, offset;
};

/* Its rule follows. */
struct rule_row {
	uint64_t key, offset, size;
};

/*
 * A message is a run of queries, and its answer has all the rows of some of them. A message of a
 * key alone has no answer, and brings a descriptor from cfi_extract(), or none.
 */
#define MAX_RULE_QUERIES 2048
#define MAX_RULE_ANSWER (160 * KIB)

/* The kind of the rule for a key that the server has not been given, or has forgotten. */
#define RULE_NOT_LOADED UINT16_MAX

/* Memory that the recorder shares with each server that it starts. */
struct rule_server_state {
	atomic_ullong working_on; /* a key, or 0 */
	atomic_ullong peak_memory;
};

/* Serves a SOCK_SEQPACKET socket until it is shut down. */
[[noreturn]] void rule_server_run(int socket, struct rule_server_state *state);
