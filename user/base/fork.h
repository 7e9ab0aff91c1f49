/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Forks. Each process gets its own end of a pair of sockets, and `*pid` as fork() gives it. */
[[nodiscard]] struct error *fork_connected(int socket_type, pid_t *pid, int *socket);

struct server_process {
	pid_t pid;
	int socket;
};

/*
 * The same with SOCK_SEQPACKET, for a process that does nothing but `serve`. It keeps none of the
 * caller's descriptors, so no pipe stays open if it is left behind.
 */
[[nodiscard]] struct error *fork_server(struct server_process *server, const char *name,
					void (*serve)(int socket, void *context), void *context);

/* So that its CPU time counts as the caller's. Even its exit can hang, closing a file. */
void server_reap(const struct server_process *server, int timeout);

/* Zeroed memory that processes forked later share. */
void *shared_memory(size_t size);
