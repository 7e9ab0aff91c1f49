// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/signals.h"

#include <errno.h>
#include <sys/signalfd.h>

#include "base/clock.h"

struct error *signals_take_over(struct signal_state *before, int *fd)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN },
			       usual = { .sa_handler = SIG_DFL };
	struct sigaction hangup;
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGCHLD);
	sigaddset(&taken, SIGUSR2);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	sigprocmask(SIG_BLOCK, &taken, &before->mask);
	sigaction(SIGCHLD, &usual, &before->child);
	sigaction(SIGPIPE, &ignore, &before->pipe);
	sigaction(SIGXFSZ, &ignore, &before->file_size);
	*fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	return *fd < 0 ? error_errno(errno, "cannot create a signalfd") : nullptr;
}

void signals_restore(const struct signal_state *before)
{
	sigaction(SIGCHLD, &before->child, nullptr);
	sigaction(SIGPIPE, &before->pipe, nullptr);
	sigaction(SIGXFSZ, &before->file_size, nullptr);
	sigprocmask(SIG_SETMASK, &before->mask, nullptr);
}

struct signal signals_next(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return (struct signal){};
	return (struct signal){ (int)info.ssi_signo, info.ssi_code == SI_KERNEL };
}

bool last_wait_goes_on(struct last_wait *last_wait)
{
	for (int number; (number = signals_next(last_wait->signal_fd).number);) {
		if (signal_ends_recording(number) && !last_wait->deadline) {
			last_wait->was_signalled = true;
			last_wait->deadline = clock_now() + SECOND;
		}
	}
	return !last_wait->deadline || clock_now() < last_wait->deadline;
}

sigset_t signals_expose(bool condition)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	sigset_t exposed, before;

	sigemptyset(&exposed);
	for (size_t i = 0; i < ARRAY_SIZE(endings) && condition; i++)
		sigaddset(&exposed, endings[i]);
	/* A shell starts a background job with SIGINT ignored, and it would still end a recording.
	 */
	if (condition)
		signal(SIGINT, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &exposed, &before);
	return before;
}

void signals_shield(const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, nullptr);
}
