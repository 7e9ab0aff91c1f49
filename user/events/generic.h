/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The event names that the kernel defines for every machine. */
#pragma once

#include <linux/perf_event.h>

/* Sets the type and config for a software, hardware or cache event, or for rNNN. */
bool generic_event(const char *name, struct perf_event_attr *attr);
