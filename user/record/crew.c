// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/crew.h"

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
	struct crew *crew;
	const struct shift *shift; /* NULL for the event loop's */
	int epoll_fd;
	pthread_t thread;
	bool running;
};

struct crew {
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

	sched_setaffinity(0, sizeof(struct cpus), (const cpu_set_t *)&member->shift->runs_on);
	while (!member->crew->stopping) {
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
	struct crew *crew = member->crew;
	size_t count = 0;
	struct ring *rings = crew->sampler ? sampler_rings(crew->sampler, &count) : NULL;

	if (member->shift) {
		epoll_fd = member->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
		TRY(watch_edges(epoll_fd, crew->stop_fd));
	}
	for (size_t i = 0; i < count; i++) {
		if (member->shift && !cpus_has(&member->shift->reads, rings[i].cpu))
			continue;
		*APPEND(member->drain.rings, member->drain.ring_count) = &rings[i];
		TRY(watch_edges(epoll_fd, rings[i].fd));
	}
	if (member->shift)
		TRY(thread_start(&member->thread, run_member, member));
	member->running = member->shift;
	return NULL;
}

struct error *crew_create(const struct crew_settings *settings, struct crew **out)
{
	const struct crew_plan *plan = settings->plan;
	struct crew *crew = NEW(struct crew);
	struct error *error = NULL;

	crew->sampler = settings->sampler;
	crew->members = NEW_ARRAY(struct member, plan->count);
	crew->stop_fd = eventfd(0, EFD_CLOEXEC);
	for (size_t i = 0; i < MAX(plan->count, 1) && !error; i++) {
		struct member *member = &crew->members[crew->count++];

		drain_init(&member->drain, settings->events,
			   writer_stream(settings->writer, plan->count ? i + 1 : 0),
			   settings->filtered);
		member->crew = crew;
		member->shift = plan->count ? &plan->shifts[i] : NULL;
		member->epoll_fd = -1;
		error = start_member(member, settings->epoll_fd);
	}
	if (error)
		crew_destroy(crew);
	else
		*out = crew;
	return error;
}

void crew_destroy(struct crew *crew)
{
	if (!crew)
		return;
	crew_stop(crew);
	for (size_t i = 0; i < crew->count; i++) {
		drain_free(&crew->members[i].drain);
		close_fd(&crew->members[i].epoll_fd);
	}
	close_fd(&crew->stop_fd);
	free(crew->members);
	free(crew);
}

void crew_mark(struct crew *crew)
{
	for (size_t i = 0; i < crew->count && !crew->members[i].running; i++)
		drain_mark(&crew->members[i].drain);
}

void crew_read(struct crew *crew)
{
	for (size_t i = 0; i < crew->count && !crew->members[i].running; i++)
		drain_read(&crew->members[i].drain);
}

void crew_stop(struct crew *crew)
{
	crew->stopping = true;
	eventfd_write(crew->stop_fd, 1);
	for (size_t i = 0; i < crew->count; i++) {
		if (TAKE(crew->members[i].running, false))
			pthread_join(crew->members[i].thread, NULL);
	}
}

void crew_count_last_losses(struct crew *crew)
{
	uint64_t lost = crew->sampler ? sampler_count_lost(crew->sampler) : 0;

	for (size_t i = 0; i < crew->count; i++)
		lost -= MIN(lost, crew->members[i].drain.lost_in_rings);
	stream_lose_samples(crew->members[0].drain.stream, lost);
}

void crew_take_sightings(struct crew *crew, struct buffer *sightings)
{
	for (size_t i = 0; i < crew->count; i++)
		drain_take_sightings(&crew->members[i].drain, sightings);
}

uint64_t crew_samples(const struct crew *crew, size_t event)
{
	uint64_t total = 0;

	for (size_t i = 0; i < crew->count; i++)
		total += crew->members[i].drain.samples[event];
	return total;
}

uint64_t crew_throttles(const struct crew *crew)
{
	uint64_t total = 0;

	for (size_t i = 0; i < crew->count; i++)
		total += crew->members[i].drain.throttles;
	return total;
}
