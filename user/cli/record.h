/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What `compare` shares with `record`. */
#pragma once

#include "record/settings.h"

struct record_settings record_defaults(void);
void record_settings_free(struct record_settings *settings);
