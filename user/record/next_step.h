/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The command that reads a recording, as the user who started bidrec must type it. */
#pragma once

#include "record/recording.h"

void print_next_step(const struct recording *recording, const char *path);
