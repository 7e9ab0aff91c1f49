// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "cli/commands.h"
#include "perfdata/compress.h"

static void print_version(void)
{
	printf("bidrec %s\n", BIDREC_VERSION);
	printf("sources: tracepoint, fentry, sideband\n");
	printf("zstd: %s\n", compression_version() ?: "not built in");
	printf("linked: %s\n", getauxval(AT_BASE) ? "dynamically" : "statically");
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	if (getuid() != geteuid() || getgid() != getegid())
		return error_new(
			"bidrec must not be setuid or setgid; give it capabilities with setcap");
	if (argc != 2 || (strcmp(argv[1], "--version") && strcmp(argv[1], "-V")))
		return commands_run(argc, argv, status);
	print_version();
	return nullptr;
}

static int die_of(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, nullptr);
	/* The first process of a pid namespace cannot. */
	return 128 + number;
}

int main(int argc, char **argv)
{
	int status = 0;
	struct error *error = dispatch(argc, argv, &status);

	if (!error && (fflush(stdout) || ferror(stdout)))
		error = error_errno(errno, "cannot write to standard output");
	if (!error)
		return status < 0 ? die_of(-status) : status;
	log_error("%s", error->message);
	error_destroy(error);
	return EXIT_BIDREC_FAILED;
}
