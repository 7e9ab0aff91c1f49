/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One table for each subcommand feeds its parser and its --help. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Which recorders get an option of `record` that is given to `compare`. */
enum option_reach {
	FOR_BIDREC,
	FOR_ALL,  /* it decides the samples */
	FOR_NONE, /* it would make runs differ, or leave files behind */
};

struct option_spec {
	const char *name;     /* without dashes */
	char letter;	      /* or 0 */
	const char *argument; /* NULL: none; in [brackets]: optional, and joined to the flag */
	const char *help;     /* NULL: left out of --help */
	/* NULL: accepted, and changes nothing. `value` is NULL where none was given. */
	struct error *(*apply)(void *settings, const char *value);
	/* With no `apply`: one more than the offset of the bool, or with an argument the string, to
	 * set. */
	size_t field;
	void (*undo)(void *settings); /* for --no-NAME, of a switch that has an `apply` */
	enum option_reach compared;
	const char *refusal; /* if set, the flag is refused by name, with this reason */
	const char *heading; /* an entry with only this starts a section of --help */
};

#define OPTION_FIELD(type, member) .field = (offsetof(type, member) + 1)

struct command {
	const char *name;
	const char *usage; /* what follows "bidrec NAME" */
	const char *summary;
	const struct option_spec *options;
	size_t option_count;
	bool runs_command; /* options end at the first operand */
	/* argv[0] is the subcommand's name. *status starts at 0. `all` ends with NULL. */
	struct error *(*run)(const struct command *const *all, int argc, char **argv, int *status);
	/* Another command whose options this one takes too, and the function that gets them. */
	const struct command *inherits;
	struct error *(*take_inherited)(void *settings, const struct option_spec *,
					const char *value);
};

[[nodiscard]] struct error *option_apply(const struct option_spec *spec, void *settings,
					 const char *value);

/* What options_parse() leaves in *first_operand once it has answered --help. */
#define OPTIONS_ANSWERED (-1)

[[nodiscard]] struct error *options_parse(const struct command *command, int argc, char **argv,
					  void *settings, int *first_operand);

const struct command *find_command(const struct command *const *all, const char *word);

/* Whether this is a command of bidrec or of perf, and so no program unless -- comes before it. */
bool is_command(const struct command *const *all, const char *word);

/* The end of the default command's --help. */
void print_commands(const struct command *const *all);
