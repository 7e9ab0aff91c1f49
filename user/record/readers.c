// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/readers.h"

#include <errno.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/thread.h"

#define THREAD_REST_MS 100

struct member {
	struct drain drain;
	struct readers *readers;
	const struct thread_cpus *cpus; /* NULL for the event loop's */
	int epoll_fd;
	pthread_t thread;
	bool running;
};

struct readers {
	struct sampler *sampler;
	struct member *members;
	size_t count;
	int stop_fd;
	atomic_bool stopping;
};

static void *run_member(void *context)
{
	struct member *member = context;
	uint64_t flushed = clock_now();
	struct epoll_event ready[16];

	sched_setaffinity(0, sizeof(struct cpus), (const cpu_set_t *)&member->cpus->runs_on);
	while (!member->readers->stopping) {
		epoll_wait(member->epoll_fd, ready, ARRAY_SIZE(ready), THREAD_REST_MS);
		drain_mark(&member->drain);
		drain_read(&member->drain);
		if (clock_now() - flushed >= WRITER_FLUSH_INTERVAL) {
			stream_flush(member->drain.stream);
			flushed = clock_now();
		}
	}
	return NULL;
}

static struct error *start_member(struct member *member, int epoll_fd)
{
	struct readers *readers = member->readers;
	size_t count = 0;
	struct ring *rings = readers->sampler ? sampler_rings(readers->sampler, &count) : NULL;

	if (member->cpus) {
		epoll_fd = member->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
		TRY(watch_edges(epoll_fd, readers->stop_fd));
	}
	for (size_t i = 0; i < count; i++) {
		if (member->cpus && !cpus_has(&member->cpus->reads, rings[i].cpu))
			continue;
		*APPEND(member->drain.rings, member->drain.ring_count) = &rings[i];
		TRY(watch_edges(epoll_fd, rings[i].fd));
	}
	if (member->cpus)
		TRY(thread_start(&member->thread, run_member, member));
	member->running = member->cpus;
	return NULL;
}

struct error *readers_create(const struct readers_settings *settings, struct readers **out)
{
	const struct thread_plan *plan = settings->plan;
	struct readers *readers = NEW(struct readers);
	struct error *error = NULL;

	readers->sampler = settings->sampler;
	readers->members = NEW_ARRAY(struct member, plan->count);
	readers->stop_fd = eventfd(0, EFD_CLOEXEC);
	for (size_t i = 0; i < MAX(plan->count, 1) && !error; i++) {
		struct member *member = &readers->members[readers->count++];

		drain_init(&member->drain, settings->events,
			   writer_stream(settings->writer, plan->count ? i + 1 : 0),
			   settings->filtered);
		member->readers = readers;
		member->cpus = plan->count ? &plan->threads[i] : NULL;
		member->epoll_fd = -1;
		error = start_member(member, settings->epoll_fd);
	}
	if (error)
		readers_destroy(readers);
	else
		*out = readers;
	return error;
}

void readers_destroy(struct readers *readers)
{
	if (!readers)
		return;
	readers_stop(readers);
	for (size_t i = 0; i < readers->count; i++) {
		drain_free(&readers->members[i].drain);
		close_fd(&readers->members[i].epoll_fd);
	}
	close_fd(&readers->stop_fd);
	free(readers->members);
	free(readers);
}

void readers_mark(struct readers *readers)
{
	for (size_t i = 0; i < readers->count && !readers->members[i].running; i++)
		drain_mark(&readers->members[i].drain);
}

void readers_read(struct readers *readers)
{
	for (size_t i = 0; i < readers->count && !readers->members[i].running; i++)
		drain_read(&readers->members[i].drain);
}

void readers_stop(struct readers *readers)
{
	readers->stopping = true;
	eventfd_write(readers->stop_fd, 1);
	for (size_t i = 0; i < readers->count; i++) {
		if (TAKE(readers->members[i].running, false))
			pthread_join(readers->members[i].thread, NULL);
	}
}

void readers_count_last_losses(struct readers *readers)
{
	uint64_t lost = readers->sampler ? sampler_count_lost(readers->sampler) : 0;

	for (size_t i = 0; i < readers->count; i++)
		lost -= MIN(lost, readers->members[i].drain.lost_in_rings);
	stream_lose_samples(readers->members[0].drain.stream, lost);
}

void readers_take_sightings(struct readers *readers, struct buffer *sightings)
{
	for (size_t i = 0; i < readers->count; i++)
		drain_take_sightings(&readers->members[i].drain, sightings);
}

uint64_t readers_samples(const struct readers *readers, size_t event)
{
	uint64_t total = 0;

	for (size_t i = 0; i < readers->count; i++)
		total += readers->members[i].drain.samples[event];
	return total;
}

uint64_t readers_throttles(const struct readers *readers)
{
	uint64_t total = 0;

	for (size_t i = 0; i < readers->count; i++)
		total += readers->members[i].drain.throttles;
	return total;
}
