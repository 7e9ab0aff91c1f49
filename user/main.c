// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "cli/commands.h"

static struct error *dispatch(int argc, char **argv, int *status)
{
	for (const struct command *const *command = commands; argc > 1 && *command; command++) {
		if (!strcmp(argv[1], (*command)->name))
			return (*command)->run(argc - 1, argv + 1, status);
	}
	return commands[0]->run(argc, argv, status);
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
