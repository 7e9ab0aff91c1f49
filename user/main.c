// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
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
	if (argc == 2 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))) {
		print_version();
		return NULL;
	}
	for (const struct command *const *command = commands; argc > 1 && *command; command++) {
		if (!strcmp(argv[1], (*command)->name))
			return (*command)->run(argc - 1, argv + 1, status);
	}
	return record_command.run(argc, argv, status);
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
