// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/child.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fork.h"

#define GRACE_TIME (2 * SECOND)

/*
 * For a program with file capabilities, the C library drops variables such as LD_LIBRARY_PATH.
 * Their strings are still on the stack, between the arguments and the program's path.
 */
static void restore_environment(char *const *arguments)
{
	const char *end = (const char *)getauxval(AT_EXECFN);
	char *text = nullptr;

	for (; *arguments; arguments++)
		text = *arguments + strlen(*arguments) + 1;
	clearenv();
	for (; text && text < end; text += strlen(text) + 1) {
		if (strchr(text, '='))
			putenv(text);
	}
}

/* If bidrec dies first, the socket closes and the command never runs. */
[[noreturn]] static void wait_and_exec(int socket, const struct child_settings *settings)
{
	char go;

	signals_restore(settings->signals);
	if (read(socket, &go, 1) != 1)
		_exit(EXIT_BIDREC_FAILED);
	if (settings->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);

	int failure = settings->user ? -user_become(settings->user, 0) : 0;

	if (has_file_privileges()) {
		limit_capabilities(0);
		restore_environment(settings->argv);
	}
	if (!failure) {
		execvp(settings->argv[0], settings->argv);
		failure = errno;
	}
	send(socket, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

struct error *child_start(struct child *child, const struct child_settings *settings)
{
	int socket;
	pid_t pid;

	TRY(fork_connected(SOCK_STREAM, &pid, &socket));
	if (!pid)
		wait_and_exec(socket, settings);
	*child = (struct child){ pid, socket, settings->argv[0] };
	return nullptr;
}

static bool reap(struct child *child, int flags)
{
	int status;

	if (child->pid && !child->ended && waitpid(child->pid, &status, flags) > 0) {
		child->ended = true;
		child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	}
	return child->ended;
}

struct error *child_release(struct child *child)
{
	AUTO_CLOSE int socket = TAKE_FD(child->socket);
	int failure;

	if (send(socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(socket, &failure, sizeof(failure)) != sizeof(failure))
		return nullptr;
	reap(child, 0);
	return error_errno(failure, "cannot run %s", child->name);
}

bool child_check(struct child *child)
{
	return reap(child, WNOHANG);
}

void child_end(struct child *child, struct signal cause, int signal_fd)
{
	uint64_t deadline = cause.number ? clock_now() + GRACE_TIME : 0;

	if (!child->pid || child_check(child))
		return;
	if (child->socket >= 0) {
		close_fd(&child->socket);
		kill(child->pid, SIGKILL);
	} else if (cause.number && !cause.from_terminal) {
		kill(child->pid, cause.number);
	}
	while (!child_check(child)) {
		if (!poll(&(struct pollfd){ signal_fd, POLLIN }, 1, clock_timeout(deadline))) {
			kill(child->pid, SIGTERM);
			kill(child->pid, SIGCONT);
			deadline = NEVER;
		}
		if (signal_ends_recording(signals_next(signal_fd).number) && deadline == NEVER)
			kill(child->pid, SIGKILL);
	}
}
