// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/fork.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/io.h"

struct error *fork_connected(int socket_type, pid_t *pid, int *socket)
{
	int ends[2];

	if (socketpair(AF_UNIX, socket_type | SOCK_CLOEXEC, 0, ends))
		return error_errno(errno, "cannot create a socket");

	AUTO_CLOSE int parents = ends[0];
	AUTO_CLOSE int childs = ends[1];

	*pid = fork();
	if (*pid < 0)
		return error_errno(errno, "cannot start a process");
	*socket = *pid ? TAKE_FD(parents) : TAKE_FD(childs);
	return NULL;
}
