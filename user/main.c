// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "base/user.h"
#include "cli/commands.h"
#include "perfdata/compress.h"

static void print_version(void)
{
	printf("bidrec %s\n", BIDREC_VERSION);
	printf("sources: tracepoint, fentry, sideband\n");
	printf("zstd: %s\n", compression_version() ?: "not built in");
	printf("linked: %s\n", getauxval(AT_BASE) ? "dynamically" : "statically");
}

/* Whoever runs a bidrec with file capabilities may record with them, and do nothing else. */
static struct error *run(const struct command *command, int argc, char **argv, int *status)
{
	const uint64_t for_recording =
		CAPABILITY(CAP_BPF) | CAPABILITY(CAP_PERFMON) | CAPABILITY(CAP_SYS_ADMIN) |
		CAPABILITY(CAP_SYSLOG) | CAPABILITY(CAP_SYS_PTRACE) | CAPABILITY(CAP_IPC_LOCK) |
		CAPABILITY(CAP_DAC_READ_SEARCH) | CAPABILITY(CAP_CHECKPOINT_RESTORE);

	if (getuid() != geteuid() || getgid() != getegid())
		return error_new(
			"bidrec must not be setuid or setgid; give it capabilities with setcap");
	if (has_file_privileges())
		limit_capabilities(command == &record_command || command == &doctor_command
					   ? for_recording
					   : 0);
	return command->run(argc, argv, status);
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	if (argc == 2 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))) {
		print_version();
		return NULL;
	}
	for (const struct command *const *command = commands; argc > 1 && *command; command++) {
		if (!strcmp(argv[1], (*command)->name))
			return run(*command, argc - 1, argv + 1, status);
	}
	return run(&record_command, argc, argv, status);
}

int main(int argc, char **argv)
{
	int status = 0;
	struct error *error = dispatch(argc, argv, &status);

	if (!error && (fflush(stdout) || ferror(stdout)))
		error = error_errno(errno, "cannot write to standard output");
	if (!error)
		return status;
	log_error("%s", error->message);
	error_destroy(error);
	return EXIT_BIDREC_FAILED;
}
