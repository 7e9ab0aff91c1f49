// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cli/options.h"

#include <getopt.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "perf/handover.h"

#define FIRST_LONG_KEY 256
#define HELP_COLUMN 32

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->argument)
		return spec->refusal ? optional_argument : no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

static void print_option(const struct option_spec *spec)
{
	int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");

	width += printf("--%s", spec->name);
	if (argument_kind(spec) == optional_argument)
		width += printf("[=%s", spec->argument + 1);
	else if (spec->argument)
		width += printf(" %s", spec->argument);
	printf("%*s%s\n", MAX(HELP_COLUMN - width, 2), "", spec->help);
}

static void print_help(const struct command *command)
{
	printf("Usage: bidrec %s %s\n%s\n", command->name, command->usage, command->summary);
	if (!command->option_count || !command->options[0].heading)
		printf("\nOptions:\n");
	for (size_t i = 0; i < command->option_count; i++) {
		if (command->options[i].heading)
			printf("\n%s:\n", command->options[i].heading);
		else if (command->options[i].help)
			print_option(&command->options[i]);
	}
	print_option(&(struct option_spec){ "help", 'h', .help = "show this text" });
}

void print_commands(const struct command *const *all)
{
	printf("\nCommands (record is the default; each has its own --help, and there is "
	       "--version):\n");
	for (const struct command *const *other = all; *other; other++)
		printf("  %-12s%s\n", (*other)->name, (*other)->summary);
	printf("perf's other commands, such as script, annotate and stat, are handed to perf.\n");
}

const struct command *find_command(const struct command *const *all, const char *word)
{
	while (*all && strcmp(word, (*all)->name))
		all++;
	return *all;
}

bool is_command(const struct command *const *all, const char *word)
{
	return find_command(all, word) || text_is_among(word, perf_commands);
}

static size_t spec_count(const struct command *command)
{
	return command->option_count + (command->inherits ? command->inherits->option_count : 0);
}

static const struct option_spec *spec_at(const struct command *command, size_t index)
{
	return index < command->option_count
		       ? &command->options[index]
		       : &command->inherits->options[index - command->option_count];
}

/* Returns getopt's table, and builds its string of letters. */
static struct option *getopt_tables(const struct command *command, struct buffer *letters)
{
	struct option *table = NEW_ARRAY(struct option, spec_count(command) + 2);
	size_t count = 0;

	if (command->runs_command)
		buffer_add(letters, "+", 1);
	buffer_add(letters, ":h", 2);
	table[count++] = (struct option){ "help", no_argument, nullptr, 'h' };
	for (size_t i = 0; i < spec_count(command); i++) {
		const struct option_spec *spec = spec_at(command, i);

		if (spec->heading)
			continue;
		table[count++] = (struct option){ spec->name, argument_kind(spec), nullptr,
						  FIRST_LONG_KEY + (int)i };
		if (spec->letter) {
			buffer_add(letters, &spec->letter, 1);
			buffer_add(letters, "::", argument_kind(spec));
		}
	}
	buffer_add_zeros(letters, 1);
	return table;
}

/* The index of the option that getopt's key stands for, or spec_count(). */
static size_t find_index(const struct command *command, int key)
{
	size_t index = 0;

	if (key >= FIRST_LONG_KEY)
		return key - FIRST_LONG_KEY;
	while (index < spec_count(command) && (!key || spec_at(command, index)->letter != key))
		index++;
	return index;
}

/* The flag as it was typed, newly allocated. */
static char *flag_name(const struct option_spec *spec, int key)
{
	return key >= FIRST_LONG_KEY ? format("--%s", spec->name) : format("-%c", key);
}

static struct error *misuse(const struct command *command, int result, const char *word)
{
	size_t index = find_index(command, optopt);
	const struct option_spec *spec =
		index < spec_count(command) ? spec_at(command, index) : nullptr;
	AUTO_FREE char *flag = spec	? flag_name(spec, optopt)
			       : optopt ? format("-%c", optopt)
					: format("%s", word);

	if (spec && result == ':')
		return error_new("%s needs a value: %s %s", flag, flag, spec->argument);
	if (spec)
		return error_new("%s takes no value", flag);
	return error_new("unknown or ambiguous option %s; see 'bidrec %s --help'%s", flag,
			 command->name,
			 !command->runs_command && text_is_among(command->name, perf_commands)
				 ? ", or run perf's own command of that name"
				 : "");
}

struct error *option_apply(const struct option_spec *spec, void *settings, const char *value)
{
	void *field = (char *)settings + (spec->field ? spec->field - 1 : 0);

	if (spec->apply)
		return spec->apply(settings, value);
	if (spec->field && value && !*value)
		return error_new("its value is empty");
	if (spec->field && spec->argument)
		*(const char **)field = value;
	else if (spec->field)
		*(bool *)field = true;
	return nullptr;
}

static struct error *apply(const struct command *command, int key, void *settings)
{
	size_t index = find_index(command, key);
	const struct option_spec *spec = spec_at(command, index);
	AUTO_FREE char *flag = flag_name(spec, key);
	const char *value = optarg;

	if (spec->refusal)
		return error_new("%s is not supported: %s", flag, spec->refusal);
	/* Wrappers write -z=3. */
	if (value && *value == '=' && argument_kind(spec) == optional_argument)
		value++;
	return error_prefix(index < command->option_count
				    ? option_apply(spec, settings, value)
				    : command->take_inherited(settings, spec, value),
			    "%s", flag);
}

/* As in perf, --no-X undoes the switch --X, and --X undoes --no-X. Returns whether it was one. */
static bool negate(const struct command *command, const char *word, void *settings)
{
	for (size_t i = 0; i < command->option_count; i++) {
		const struct option_spec *spec = &command->options[i];
		bool is_switch = !spec->heading && argument_kind(spec) != required_argument;
		AUTO_FREE char *opposite = !is_switch ? nullptr
					   : text_starts_with(spec->name, "no-")
						   ? format("--%s", spec->name + 3)
						   : format("--no-%s", spec->name);

		if (!opposite || strcmp(word, opposite) || (spec->apply && !spec->undo))
			continue;
		if (spec->undo)
			spec->undo(settings);
		else if (spec->field)
			*((bool *)settings + spec->field - 1) = false;
		return true;
	}
	return false;
}

struct error *options_parse(const struct command *command, int argc, char **argv, void *settings,
			    int *first_operand)
{
	AUTO_BUFFER struct buffer letters = {};
	AUTO_FREE struct option *table = getopt_tables(command, &letters);
	int key;

	optind = 0;
	while ((key = getopt_long(argc, argv, (char *)letters.data, table, nullptr)) != -1) {
		if (key == '?' && !optopt && negate(command, argv[optind - 1], settings))
			continue;
		if (key == '?' || key == ':')
			return misuse(command, key, argv[optind - 1]);
		if (key == 'h') {
			print_help(command);
			*first_operand = OPTIONS_ANSWERED;
			return nullptr;
		}
		TRY(apply(command, key, settings));
	}
	*first_operand = optind;
	return nullptr;
}
