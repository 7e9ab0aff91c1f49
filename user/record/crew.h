/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The drains of a recording: one that the event loop runs, or with --threads, one a thread. */
#pragma once

#include "perfdata/writer.h"
#include "record/drain.h"
#include "sample/sampler.h"

/* The CPUs that one thread reads, and those that it runs on. */
struct shift {
	struct cpus reads, runs_on;
};

struct crew_plan {
	struct shift *shifts; /* grown by APPEND; none for no threads */
	size_t count;
};

/* cpu, core, package, numa, a number of threads, or perf's CPUS/AFFINITY:... */
MUST_CHECK struct error *crew_plan(const char *spec, const struct cpus *sampled,
				   struct crew_plan *plan);

struct crew_settings {
	const struct crew_plan *plan;
	const struct event_list *events;
	struct sampler *sampler; /* or NULL */
	struct writer *writer;
	bool filtered;
	int epoll_fd; /* the event loop's */
};

struct crew;

MUST_CHECK struct error *crew_create(const struct crew_settings *settings, struct crew **crew);
void crew_destroy(struct crew *crew);

/* The event loop's part: these do nothing to the rings that threads read. */
void crew_mark(struct crew *crew);
void crew_read(struct crew *crew);

/* Ends the threads. From then on crew_mark() and crew_read() cover all the rings. */
void crew_stop(struct crew *crew);

/* Counts the losses that no ring has told of. Call it after the last read. */
void crew_count_last_losses(struct crew *crew);

void crew_take_sightings(struct crew *crew, struct buffer *sightings);
uint64_t crew_samples(const struct crew *crew, size_t event);

/* How often the kernel paused an event for sampling too fast. */
uint64_t crew_throttles(const struct crew *crew);
