/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes what was there before the recording: the kernel, and the targets that are running. */
#pragma once

#include "record/recording.h"

/* Call it once the source is live, and before sampling is. Then there is no gap. */
[[nodiscard]] struct error *describe_targets(struct recording *recording);
