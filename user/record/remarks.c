// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/remarks.h"

#include "base/log.h"
#include "model/remedies.h"

static void remark_on_code(const struct recording *recording)
{
	const struct hot_code *hot = &recording->hot_code;

	for (size_t i = 0; i < hot->count; i++) {
		double share = (double)hot->places[i].samples / (double)hot->looked_at;
		const char *name = interned(&hot->paths, i);

		if (share < NOTABLE_SHARE)
			continue;
		if (!hot->places[i].is_generated && recording->resolver &&
		    resolver_is_stripped(recording->resolver, name))
			log_warning("%.0f%% of the samples are in %s, which is "
				    "stripped; " REMEDY_FOR_STRIPPED,
				    100 * share, name);
	}
}

/* Only a clock tells, and only if it ran all the time. */
static void remark_on_waiting(const struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	const struct perf_event_attr *attr = &settings->events.events->attr;
	double period = attr->freq ? (double)SECOND / (double)attr->sample_freq
				   : (double)attr->sample_period;
	double cpu_time = period * (double)readers_samples(recording->readers, 0);
	double duration = (double)(recording->stopped - recording->started);

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
	    recording->target.kind < TARGET_CGROUPS && !settings->starts_disabled &&
	    !settings->control && !settings->sampling.off_cpu && mostly_waited(cpu_time, duration))
		log_warning("the target mostly waited, with %.2f s on a CPU in %.2f "
			    "s; " REMEDY_FOR_WAITING,
			    cpu_time / SECOND, duration / SECOND);
}

static void remark_on_waits(const struct recording *recording)
{
	const struct event_list *events = &recording->settings->events;

	if (!recording->waits.why_no_hooks)
		return;
	if (events->events[events->count - 1].attr.exclude_kernel)
		log_warning("waits have their lengths and no stacks: %s, and the kernel may not be "
			    "sampled; use sudo",
			    recording->waits.why_no_hooks);
	else
		log_warning(
			"waits cost a stack dump at each switch, have none if they began before "
			"the recording, and count as blocked until they run: %s; see bidrec doctor",
			recording->waits.why_no_hooks);
}

void print_remarks(const struct recording *recording)
{
	remark_on_waits(recording);
	remark_on_code(recording);
	remark_on_waiting(recording);
}
