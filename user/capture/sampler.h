/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A list of events, open on their targets, with one ring for each CPU. */
#pragma once

#include <errno.h>

#include "base/proc.h"
#include "capture/perf_ring.h"
#include "model/event.h"

struct sampler_settings {
	const struct cpus *cpus;
	const struct pids *threads; /* NULL: whatever runs on the CPUs */
	const int *cgroup_fds;	    /* if not NULL, one for each event, or -1 */
	int filter_fd;		    /* a BPF program that chooses the samples, or -1 */
	bool inherit;
	bool enable_on_exec;
	size_t wake_size; /* wake the reader after this many bytes */
	size_t ring_size;
};

struct sampler;

/* The code of the error when rings do not fit the limit on locked memory. */
#define RINGS_TOO_LARGE ENOBUFS

/* The events start disabled. Their attrs and ids are updated to what was opened. */
[[nodiscard]] struct error *sampler_create(struct event_list *events,
					   const struct sampler_settings *settings,
					   struct sampler **sampler);
void sampler_destroy(struct sampler *sampler);

#define ALL_EVENTS SIZE_MAX

/* `event` is an index into the list. */
void sampler_enable(struct sampler *sampler, size_t event, bool enable);

/* The first descriptor of an event on a CPU, or -1. */
int sampler_find_fd(const struct sampler *sampler, size_t event, int cpu);

struct ring *sampler_rings(struct sampler *sampler, size_t *count);

/*
 * How many records did not fit in the rings, by the kernel's count; 0 on a kernel that has none. A
 * ring tells of a loss only when a later record fits, so the last one is known only here.
 */
uint64_t sampler_count_lost(const struct sampler *sampler);
