/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The event loop of a recording. */
#pragma once

#include "record/recording.h"

/* Drains the rings until something ends the recording, and then for the last time. */
void loop_run(struct recording *recording);
