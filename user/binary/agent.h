/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The process that touches the targets' files. A thread that waits on a dead file system cannot be
 * killed and would keep the recorder from exiting; a process can be left behind. It also keeps
 * hostile ELF files away from the process that writes the recording.
 */
#pragma once

#include "base/user.h"
#include "binary/protocol.h"

struct agent_settings {
	const char *directories[STORE_ROLES]; /* NULL for a store that is not in use */
	const struct user *owner;
	uint64_t store_limit;
};

/* Serves the requests that come over a SOCK_SEQPACKET socket, until it is shut down. */
void agent_run(int socket, const struct agent_settings *settings) __attribute__((noreturn));
