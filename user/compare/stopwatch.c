// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "compare/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"

struct error *stopwatch_run(const char *path, char *const *command)
{
	struct lap lap = { clock_now() };
	siginfo_t end;
	pid_t pid;
	int failure = posix_spawnp(&pid, command[0], nullptr, nullptr, command, environ);

	if (failure || waitid(P_PID, pid, &end, WEXITED | WNOWAIT))
		return error_errno(failure ?: errno, "cannot run %s", command[0]);
	lap.ended = clock_now();
	lap.status = end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	lap.own_cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
	if (fd < 0 || write_all(fd, &lap, sizeof(lap)))
		return error_errno(errno, "cannot write %s", path);
	return nullptr;
}
