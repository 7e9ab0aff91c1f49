// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/attach.h"

#include "base/log.h"

/* Up to here, events go on the threads themselves, which spares the rest of the machine. */
#define FEW_DESCRIPTORS 256
#define ATTEMPTS 4

static size_t count_new(const struct pids *before, const struct pids *after)
{
	size_t count = 0;

	for (size_t i = 0; i < after->count; i++)
		count += !pids_has(before, after->values[i]);
	return count;
}

/*
 * A thread that starts meanwhile may or may not have inherited the events, and nothing tells which.
 * So the opening counts only if none did; `*unsure` is how many there were.
 */
static struct error *open_on_threads(struct target *target, struct event_list *events,
				     struct sampler_settings settings, struct sampler **sampler,
				     size_t *unsure)
{
	AUTO_PIDS struct pids before = {};
	AUTO_PIDS struct pids after = {};

	target_find_descendants(target);
	target_list_threads(target, &before);
	settings.threads = &before;
	settings.filter_fd = -1;
	sampler_destroy(TAKE_PTR(*sampler));
	TRY(sampler_create(events, &settings, sampler));
	target_find_descendants(target);
	target_list_threads(target, &after);
	*unsure = settings.inherit ? count_new(&before, &after) : 0;
	return nullptr;
}

static bool has_few_threads(struct target *target, const struct event_list *events,
			    const struct cpus *cpus)
{
	AUTO_PIDS struct pids threads = {};

	target_list_threads(target, &threads);
	return threads.count * events->count * cpus_count(cpus) <= FEW_DESCRIPTORS ||
	       threads.count == 1;
}

static struct error *attach_to_processes(struct target *target, struct event_list *events,
					 struct sampler_settings *settings,
					 struct sampler **sampler)
{
	/* The filter sees only samples, so it would let every process's switches through. */
	bool can_filter = settings->filter_fd >= 0 && settings->inherit &&
			  !events->events[0].attr.context_switch;
	size_t unsure = 1;

	/* A tracepoint takes only programs of its own kind. */
	for (size_t i = 0; i < events->count; i++)
		can_filter &= events->events[i].attr.type != PERF_TYPE_TRACEPOINT;
	if (!can_filter || has_few_threads(target, events, settings->cpus)) {
		for (int i = 0; i < (can_filter ? 1 : ATTEMPTS) && unsure; i++)
			TRY(open_on_threads(target, events, *settings, sampler, &unsure));
	}
	if (unsure && can_filter) {
		sampler_destroy(TAKE_PTR(*sampler));
		settings->inherit = false;
		return sampler_create(events, settings, sampler);
	}
	settings->filter_fd = -1;
	if (unsure)
		log_warning(
			"%zu threads started during the attach, and may be missed; a BPF source "
			"misses none (see bidrec doctor)",
			unsure);
	return nullptr;
}

struct error *attach(struct target *target, struct event_list *events, bool whole_processes,
		     struct sampler_settings *settings, struct sampler **sampler)
{
	bool on_cpus = target->kind == TARGET_CGROUPS || target->kind == TARGET_CPUS;

	settings->inherit = !on_cpus && (target->follows_children || whole_processes);
	settings->enable_on_exec &= target->kind == TARGET_COMMAND;
	if (target->kind == TARGET_PROCESSES || (target->kind == TARGET_THREADS && whole_processes))
		return attach_to_processes(target, events, settings, sampler);
	settings->threads = on_cpus ? nullptr : &target->threads;
	settings->filter_fd = -1;
	return sampler_create(events, settings, sampler);
}
