/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The process that touches the targets' files. A thread that waits on a dead file system cannot be
 * killed and would keep the recorder from exiting; a process can be left behind. It also keeps
 * hostile ELF files away from the process that writes the recording.
 */
#pragma once

#include "agent/protocol.h"
#include "base/user.h"

struct agent_settings {
	const char *directories[STORE_ROLES]; /* NULL for a store that is not in use */
	bool cache_is_read_only;	      /* readers will look there, but nothing is added */
	const struct user *owner;	      /* who gets the stores, if not this process's user */
	uint64_t store_limit;
	bool unwinds;
};

static inline bool agent_fills(const struct agent_settings *settings, enum store_role role)
{
	return settings->directories[role] &&
	       !(role == STORE_CACHE && settings->cache_is_read_only);
}

/*
 * Serves the requests that come over a SOCK_SEQPACKET socket, until it is shut down. It reads only
 * what the owner of the stores could read.
 */
[[noreturn]] void agent_run(int socket, const struct agent_settings *settings,
			    struct agent_state *state);
