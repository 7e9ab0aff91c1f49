/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Sets of CPUs. */
#pragma once

#include "base/error.h"

#define MAX_CPUS 8192

struct cpus {
	uint64_t bits[MAX_CPUS / 64];
};

static inline bool cpus_has(const struct cpus *cpus, int cpu)
{
	return cpus->bits[cpu / 64] >> (cpu % 64) & 1;
}

#define FOR_EACH_CPU(cpu, cpus)                                                                    \
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)                                                   \
		if (cpus_has(cpus, cpu))

int cpus_count(const struct cpus *cpus);

/* Adds the CPUs of a list such as "0,2-5". */
[[nodiscard]] struct error *cpus_parse(const char *list, struct cpus *cpus);

/* Adds the CPUs that a sysfs file lists. */
[[nodiscard]] struct error *cpus_read(const char *path, struct cpus *cpus);
