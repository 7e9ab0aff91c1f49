/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Moves the samples of some rings into a stream. */
#pragma once

#include <pthread.h>

#include "capture/perf_ring.h"
#include "model/processes.h"
#include "output/stream.h"

struct drain {
	/* Set by the owner. */
	const struct event_list *events;
	struct stream *stream;
	struct ring **rings; /* grown by APPEND */
	size_t ring_count;
	bool filtered; /* the events are CPU-wide, and only their samples are the targets' */

	atomic_ullong *samples; /* for each event */
	uint64_t lost_in_rings;
	atomic_ullong throttles;
	struct sighting run, in_kernel; /* not yet in `batch` */
	struct buffer batch;
	uint64_t last_id;
	size_t last_event;

	pthread_mutex_t mutex;
	struct buffer sightings;
};

void drain_init(struct drain *drain, const struct event_list *events, struct stream *stream,
		bool filtered);
void drain_free(struct drain *drain);

void drain_mark(struct drain *drain);

/* Moves what the rings held at the mark. */
void drain_read(struct drain *drain);

/* Adds, as struct sighting, who was sampled since the last call. Any thread may call it. */
void drain_take_sightings(struct drain *drain, struct buffer *sightings);
