// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/sampler.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "events/open.h"

struct descriptor {
	int fd;
	size_t event;
	int cpu;
	bool counts_lost;
};

struct sampler {
	struct descriptor *fds; /* grown by APPEND */
	size_t fd_count;
	struct ring *rings; /* grown by APPEND */
	size_t ring_count;
};

/* Such an event is on each CPU, and on no thread. */
static bool is_fed_by_bpf(const struct event *event)
{
	return event->times_waits && event->attr.config == PERF_COUNT_SW_BPF_OUTPUT;
}

static void prepare(struct event_list *list, const struct sampler_settings *settings)
{
	for (size_t i = 0; i < list->count; i++) {
		struct event *event = &list->events[i];

		event->id_count = 0;
		event->attr.disabled = event->leader == i;
		event->attr.enable_on_exec = event->leader == i && settings->enable_on_exec;
		event->attr.inherit = settings->inherit && !is_fed_by_bpf(event);
		event->attr.read_format = event->attr.read_format ?: FORMAT_LOST;
		event->attr.watermark = true;
		event->attr.wakeup_watermark = settings->wake_size;
	}
}

static struct error *connect_event(struct ring *ring, int fd, size_t ring_size, int filter_fd,
				   struct event *event)
{
	int result = ring->control ? 0 : ring_map(ring, fd, ring_size);

	if (result) {
		struct error *error = error_remedy(
			error_errno(-result, "cannot map a ring of %zu pages",
				    ring_size / getpagesize()),
			"lower -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb");

		error->code = result == -EPERM ? RINGS_TOO_LARGE : error->code;
		return error;
	}
	if (event->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter))
		return error_new(
			"the kernel refused the filter '%s' of %s; its fields are in the event's "
			"format file, in tracefs",
			event->filter, event->name);

	uint64_t *id = APPEND(event->ids, event->id_count);

	if ((fd != ring->fd && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd)) ||
	    (filter_fd >= 0 && !is_fed_by_bpf(event) &&
	     ioctl(fd, PERF_EVENT_IOC_SET_BPF, filter_fd)) ||
	    ioctl(fd, PERF_EVENT_IOC_ID, id))
		return error_errno(errno, "cannot set up the event %s", event->name);
	return nullptr;
}

static struct error *open_events(struct sampler *sampler, struct event_list *list,
				 const struct sampler_settings *settings, struct ring *ring,
				 pid_t tid)
{
	int leader_fd = -1;

	for (size_t i = 0; i < list->count; i++) {
		struct event *event = &list->events[i];
		bool leads = event->leader == i;
		struct event_place place = {
			tid,
			settings->cgroup_fds ? settings->cgroup_fds[event->times_waits ? 0 : i]
					     : -1,
			ring->cpu, leads ? -1 : leader_fd
		};
		int fd = -1;

		if (is_fed_by_bpf(event) && event->id_count == sampler->ring_count)
			continue;
		if (is_fed_by_bpf(event))
			place.tid = place.cgroup_fd = -1;
		if ((leads || leader_fd >= 0) &&
		    (!event->cpus || cpus_has(event->cpus, ring->cpu))) {
			TRY(event_open(event, &place, &fd));
			*APPEND(sampler->fds, sampler->fd_count) =
				(struct descriptor){ fd, i, ring->cpu,
						     event->attr.read_format == FORMAT_LOST };
			TRY(connect_event(ring, fd, settings->ring_size, settings->filter_fd,
					  event));
		}
		if (leads)
			leader_fd = fd;
	}
	return nullptr;
}

static struct error *open_cpu(struct sampler *sampler, struct event_list *list,
			      const struct sampler_settings *settings, int cpu)
{
	const struct pids *threads = settings->threads;
	struct ring *ring = APPEND(sampler->rings, sampler->ring_count);

	ring->cpu = cpu;
	for (size_t i = 0; i < (threads ? threads->count : 1); i++) {
		struct error *error = open_events(sampler, list, settings, ring,
						  threads ? threads->values[i] : -1);

		if (error && error->code != ESRCH)
			return error;
		error_destroy(error);
	}
	if (!ring->control)
		sampler->ring_count--;
	return nullptr;
}

static struct error *open_all(struct sampler *sampler, struct event_list *list,
			      const struct sampler_settings *settings)
{
	prepare(list, settings);
	FOR_EACH_CPU(cpu, settings->cpus)
		TRY(open_cpu(sampler, list, settings, cpu));
	for (size_t i = 0; i < list->count; i++) {
		if (!list->events[i].id_count)
			return error_new("there is nothing to open the event %s on: its target has "
					 "ended, or none of the chosen CPUs has it",
					 list->events[i].name);
	}
	return nullptr;
}

struct error *sampler_create(struct event_list *events, const struct sampler_settings *settings,
			     struct sampler **out)
{
	struct sampler *sampler = NEW(struct sampler);
	struct error *error = open_all(sampler, events, settings);

	if (error)
		sampler_destroy(sampler);
	else
		*out = sampler;
	return error;
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;
	for (size_t i = 0; i < sampler->ring_count; i++)
		ring_unmap(&sampler->rings[i]);
	while (sampler->fd_count)
		close(sampler->fds[--sampler->fd_count].fd);
	free(sampler->rings);
	free(sampler->fds);
	free(sampler);
}

void sampler_enable(struct sampler *sampler, size_t event, bool enable)
{
	for (size_t i = 0; i < sampler->fd_count; i++) {
		if (event == ALL_EVENTS || event == sampler->fds[i].event)
			ioctl(sampler->fds[i].fd,
			      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

struct ring *sampler_rings(struct sampler *sampler, size_t *count)
{
	*count = sampler->ring_count;
	return sampler->rings;
}

uint64_t sampler_count_lost(const struct sampler *sampler)
{
	uint64_t total = 0;

	for (size_t i = 0; i < sampler->fd_count; i++) {
		struct {
			uint64_t count, lost;
		} values;

		if (sampler->fds[i].counts_lost &&
		    read(sampler->fds[i].fd, &values, sizeof(values)) == sizeof(values))
			total += values.lost;
	}
	return total;
}

int sampler_find_fd(const struct sampler *sampler, size_t event, int cpu)
{
	for (size_t i = 0; i < sampler->fd_count; i++) {
		if (sampler->fds[i].event == event && sampler->fds[i].cpu == cpu)
			return sampler->fds[i].fd;
	}
	return -1;
}
