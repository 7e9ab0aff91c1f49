/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The settings of perf-config(1) that bidrec follows. */
#pragma once

#include "base/util.h"

/* The value of "section.name" for the user with this home, newly allocated, or NULL. */
char *perf_config_get(const char *home, const char *key);
