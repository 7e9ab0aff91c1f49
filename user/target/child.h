/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The command. It is forked first, so that it inherits nothing of bidrec's, and waits to exec. */
#pragma once

#include "base/user.h"
#include "target/signals.h"

struct child {
	pid_t pid;  /* 0: there is none */
	int socket; /* until it is released */
	const char *name;
	bool ended;
	int status; /* as a shell gives it */
	int signal; /* that ended it, or 0 */
};

struct child_settings {
	char *const *argv;
	const struct signal_state *signals;
	const struct user *user;
	bool stdout_to_stderr;
};

[[nodiscard]] struct error *child_start(struct child *child, const struct child_settings *settings);

/* Lets it exec, and waits until it has. If it cannot, its status is 126 or 127. */
[[nodiscard]] struct error *child_release(struct child *child);

/* Whether it has ended. */
bool child_check(struct child *child);

/*
 * Ends it, if it has not ended, and waits. It gets `cause` if there is one, SIGTERM if that does
 * nothing, and SIGKILL only if the user signals again.
 */
void child_end(struct child *child, struct signal cause, int signal_fd);
