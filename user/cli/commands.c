// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cli/commands.h"

#include <linux/capability.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "base/user.h"
#include "perf/handover.h"
#include "perf/installed.h"

static const struct command *const commands[] = {
	&record_command,     &report_command,  &diff_command,	&list_command,
	&decompress_command, &compare_command, &doctor_command, nullptr,
};

static void consider(const char *word, const char *name, const char **nearest, size_t *distance)
{
	if (text_distance(word, name) < *distance) {
		*distance = text_distance(word, name);
		*nearest = name;
	}
}

/* The command that a word may be a slip for, if there is no program of that name. */
static const char *meant_command(const char *word)
{
	size_t distance = strlen(word) > 4 ? 3 : 2;
	const char *nearest = nullptr;

	for (const struct command *const *command = commands; *command; command++)
		consider(word, (*command)->name, &nearest, &distance);
	for (const char *const *name = perf_commands; *name; name++)
		consider(word, *name, &nearest, &distance);

	AUTO_FREE char *program = nearest ? find_program(word) : nullptr;

	return program || strchr(word, '/') || *word == '-' ? nullptr : nearest;
}

/* The index of the first word that is not one of the options that perf takes before a command. */
static int skip_general_options(int argc, char **argv)
{
	static const char *const with_value[] = { "--buildid-dir", "--debug", "--debugfs-dir",
						  "--debug-file", nullptr };
	static const char *const alone[] = { "--no-pager", "--paginate", nullptr };
	int at = 1;

	while (at < argc) {
		if (text_is_among(argv[at], with_value))
			at += 2;
		else if (text_is_among(argv[at], alone) ||
			 text_starts_with(argv[at], "--buildid-dir="))
			at++;
		else
			break;
	}
	return at;
}

/* Whoever runs a bidrec with file capabilities may record with them, and do nothing else. */
static void limit_file_capabilities(const struct command *command)
{
	const uint64_t for_recording =
		CAPABILITY(CAP_BPF) | CAPABILITY(CAP_PERFMON) | CAPABILITY(CAP_SYS_ADMIN) |
		CAPABILITY(CAP_SYSLOG) | CAPABILITY(CAP_SYS_PTRACE) | CAPABILITY(CAP_IPC_LOCK) |
		CAPABILITY(CAP_DAC_READ_SEARCH) | CAPABILITY(CAP_CHECKPOINT_RESTORE);
	bool records = command == &record_command || command == &doctor_command;

	if (has_file_privileges())
		limit_capabilities(records ? for_recording : 0);
}

/* The command's name goes before the general options, which it then takes as its own. */
static struct error *run_own(const struct command *command, int argc, char **argv, int at,
			     int *status)
{
	char *name = argv[at];

	memmove(argv + 2, argv + 1, (at - 1) * sizeof(*argv));
	argv[1] = name;
	return command->run(commands, argc - 1, argv + 1, status);
}

struct error *commands_run(int argc, char **argv, int *status)
{
	int at = skip_general_options(argc, argv);
	const char *word = at < argc ? argv[at] : "", *meant;
	const struct command *command = find_command(commands, word);

	if (!strcmp(word, "help") && (command = find_command(commands, argv[at + 1] ?: "record")))
		return command->run(commands, 2, (char *[]){ argv[0], "--help", nullptr }, status);
	limit_file_capabilities(is_command(commands, word) ? command : &record_command);
	if (command)
		return run_own(command, argc, argv, at, status);
	if (is_command(commands, word))
		return hand_to_perf(argv, at, status);
	if (*word && (meant = meant_command(word))) {
		log_error("'%s' is neither a command nor a program; did you mean '%s'?", word,
			  meant);
		*status = EXIT_NOT_FOUND;
		return nullptr;
	}
	return record_command.run(commands, argc, argv, status);
}
