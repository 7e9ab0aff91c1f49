/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Folded stacks: a line of "thread;outer;...;inner VALUE" for each. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

void folded_write(FILE *out, const struct profile *profile);

/* Cuts up the text. They do not say what a value is, nor how many samples it was. */
[[nodiscard]] struct error *folded_read(struct profile *profile, char *text);
