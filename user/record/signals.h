/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The recorder's signals, and the state that its command must get back. */
#pragma once

#include <signal.h>

#include "base/error.h"

struct signal_state {
	sigset_t mask;
	struct sigaction child, pipe, file_size;
};

/* Blocks the signals that end a recording, SIGCHLD and SIGUSR2. Returns a signalfd for them. */
MUST_CHECK struct error *signals_take_over(struct signal_state *before, int *fd);
void signals_restore(const struct signal_state *before);

struct signal {
	int number;	    /* 0: none was waiting */
	bool from_terminal; /* and so sent to the command too */
};

struct signal signals_next(int fd);

static inline bool signal_ends_recording(int number)
{
	return number && number != SIGCHLD && number != SIGUSR2;
}
