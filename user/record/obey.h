/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Does what --control and --delay say. */
#pragma once

#include "record/recording.h"

/* An empty name stands for all. */
void enable_events(struct recording *recording, const char *name, bool enable);

void obey_control(struct recording *recording);
