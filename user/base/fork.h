/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Forks. Each process gets its own end of a pair of sockets, and `*pid` as fork() gives it. */
MUST_CHECK struct error *fork_connected(int socket_type, pid_t *pid, int *socket);
