/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The PMUs that sysfs describes, and the terms of pmu/term=value,.../. */
#pragma once

#include <glob.h>

#include "model/event.h"

/* The folders of the PMUs that have a file of this name. Free them with globfree(). */
void pmu_find(const char *directory, const char *file, glob_t *folders);

/* Aims an event at the PMU in `folder`. A generic event keeps its meaning there. */
[[nodiscard]] struct error *pmu_bind(const char *folder, struct event *event);

/* Applies terms such as "event=0x3c,period=1000". With no folder, only those of every PMU. */
[[nodiscard]] struct error *pmu_apply_terms(const char *folder, const char *terms,
					    struct event *event);
