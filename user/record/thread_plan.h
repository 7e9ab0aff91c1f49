/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Shares the sampled CPUs out among the threads of --threads. */
#pragma once

#include "base/cpus.h"

/* The CPUs that one thread reads, and those that it runs on. */
struct thread_cpus {
	struct cpus reads, runs_on;
};

struct thread_plan {
	struct thread_cpus *threads; /* grown by APPEND; none for no threads */
	size_t count;
};

/* cpu, core, package, numa, a number of threads, or perf's CPUS/AFFINITY:... */
[[nodiscard]] struct error *thread_plan(const char *spec, const struct cpus *sampled,
					struct thread_plan *plan);
