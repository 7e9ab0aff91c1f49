/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Makes a profile from a recording, in one pass. Memory follows the number of different stacks. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"
#include "profile/selection.h"

[[nodiscard]] struct error *profile_gather(struct profile *profile, const char *path,
					   const struct selection *selection);
