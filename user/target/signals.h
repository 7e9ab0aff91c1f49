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
[[nodiscard]] struct error *signals_take_over(struct signal_state *before, int *fd);
void signals_restore(const struct signal_state *before);

struct signal {
	int number;	    /* 0: none was waiting */
	bool from_terminal; /* and so sent to the command too */
};

struct signal signals_next(int fd);

/* Watches for signals while the recorder waits for its last work. Set the first two members. */
struct last_wait {
	int signal_fd;
	bool was_signalled; /* before or during the wait */
	uint64_t deadline;  /* 0 until a signal comes during it */
};

/* Ask this often. */
#define LAST_WAIT_STEP (20 * MILLISECOND)

/* False from a second after a signal, which is time enough for all that is not stuck or long. */
bool last_wait_goes_on(struct last_wait *last_wait);

/* Until the end of the block, the signals that end a recording end the process. */
#define MORTAL_IF(condition)                                                                       \
	AUTO(signals_shield) sigset_t exposed_ [[maybe_unused]] = signals_expose(condition)
sigset_t signals_expose(bool condition);
void signals_shield(const sigset_t *before);

static inline bool signal_ends_recording(int number)
{
	return number && number != SIGCHLD && number != SIGUSR2;
}
