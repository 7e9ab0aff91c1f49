/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The argument of -e. */
#pragma once

#include "model/event.h"

#define DEFAULT_EVENT "cpu-clock"
#define PMU_DIRECTORY "/sys/bus/event_source/devices"

/*
 * Adds the events that `text` names. It sets what the text decides: the name, the group, the PMU's
 * CPUs, and the attr's type, configs, modifiers and any period or freq term.
 */
[[nodiscard]] struct error *events_parse(struct event_list *list, const char *text,
					 const char *pmu_directory);
