/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lets whoever waits for a thread tell long work from a hang. */
#pragma once

#include <stdatomic.h>

/* From now on, this thread's progress raises `counter`. */
void progress_report_to(atomic_ullong *counter);
void progress_note(void);
