/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The file of --summary. */
#pragma once

#include "record/settings.h"

/* Creates or empties it, if there is to be one. */
[[nodiscard]] struct error *open_summary(const struct record_settings *settings, int *fd);
