// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/fork.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define SERVER_SOCKET 3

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
	return nullptr;
}

struct error *fork_server(struct server_process *server, const char *name,
			  void (*serve)(int socket, void *context), void *context)
{
	TRY(fork_connected(SOCK_SEQPACKET, &server->pid, &server->socket));
	if (server->pid)
		return nullptr;
	prctl(PR_SET_NAME, name);
	dup2(server->socket, SERVER_SOCKET);
	closefrom(SERVER_SOCKET + 1);
	for (int null = open("/dev/null", O_RDWR), fd = 0; fd < SERVER_SOCKET; fd++) {
		if (dup2(null, fd) < 0)
			dup2(SERVER_SOCKET, fd);
	}
	serve(SERVER_SOCKET, context);
	_exit(0);
}

void server_reap(const struct server_process *server, int timeout)
{
	AUTO_CLOSE int pidfd = (int)syscall(SYS_pidfd_open, server->pid, 0);

	if (pidfd >= 0)
		poll(&(struct pollfd){ pidfd, POLLIN }, 1, timeout);
	waitpid(server->pid, nullptr, WNOHANG);
}

void *shared_memory(size_t size)
{
	void *memory =
		mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return must(memory == MAP_FAILED ? nullptr : memory);
}
