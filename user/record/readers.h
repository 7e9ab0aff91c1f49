/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The drains of a recording: one that the event loop runs, or with --threads, one a thread. */
#pragma once

#include "capture/sampler.h"
#include "output/writer.h"
#include "record/drain.h"

/* The CPUs that one thread reads, and those that it runs on. */
struct thread_cpus {
	struct cpus reads, runs_on;
};

struct thread_plan {
	struct thread_cpus *threads; /* grown by APPEND; none for no threads */
	size_t count;
};

/* cpu, core, package, numa, a number of threads, or perf's CPUS/AFFINITY:... */
MUST_CHECK struct error *thread_plan(const char *spec, const struct cpus *sampled,
				     struct thread_plan *plan);

struct readers_settings {
	const struct thread_plan *plan;
	const struct event_list *events;
	struct sampler *sampler; /* or NULL */
	struct writer *writer;
	bool filtered;
	int epoll_fd; /* the event loop's */
};

struct readers;

MUST_CHECK struct error *readers_create(const struct readers_settings *settings,
					struct readers **readers);
void readers_destroy(struct readers *readers);

/* The event loop's part: these do nothing to the rings that threads read. */
void readers_mark(struct readers *readers);
void readers_read(struct readers *readers);

/* Ends the threads. From then on readers_mark() and readers_read() cover all the rings. */
void readers_stop(struct readers *readers);

/* Counts the losses that no ring has told of. Call it after the last read. */
void readers_count_last_losses(struct readers *readers);

void readers_take_sightings(struct readers *readers, struct buffer *sightings);
uint64_t readers_samples(const struct readers *readers, size_t event);

/* How often the kernel paused an event for sampling too fast. */
uint64_t readers_throttles(const struct readers *readers);
