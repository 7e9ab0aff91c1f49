// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cli/commands.h"

const struct command *const commands[] = {
	&record_command,  &list_command,   &decompress_command,
	&compare_command, &doctor_command, NULL,
};
