/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reads a profile from a recording, a pprof file or folded stacks, whichever a file is. */
#pragma once

#include "profile/gather.h"

[[nodiscard]] struct error *profile_load(struct profile *profile, const char *path,
					 const struct selection *selection);
