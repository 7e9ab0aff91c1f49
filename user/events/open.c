// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/open.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "base/user.h"

/* Whether the kernel is older than a field, which it would refuse in any event. */
static bool predates(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.size = sizeof(attr);
	attr.disabled = attr.exclude_kernel = true;

	AUTO_CLOSE int fd =
		(int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 && errno == EINVAL;
}

static bool drop_unknown_field(struct perf_event_attr *attr)
{
	if (attr->read_format == FORMAT_LOST &&
	    predates((struct perf_event_attr){ .read_format = FORMAT_LOST })) {
		attr->read_format = 0;
	} else if (attr->inherit_thread &&
		   predates((struct perf_event_attr){ .inherit = true, .inherit_thread = true })) {
		attr->inherit_thread = false;
	} else if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
		   predates((struct perf_event_attr){
			   .inherit = true, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID })) {
		log_warning("with :S, this kernel samples no thread or process that starts later");
		attr->inherit = false;
	} else {
		return false;
	}
	return true;
}

static bool ask_for_less(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (event->user_only_if_denied && !attr->exclude_kernel) {
		AUTO_FREE char *name = event->name;

		attr->exclude_kernel = attr->exclude_hv = true;
		event->name = format("%s%s", name, strpbrk(name, ":/") ? "u" : ":u");
		return true;
	}
	/* The kernel's part of a stack needs the right to sample it, even if it is always empty. */
	if (attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    !attr->exclude_callchain_kernel) {
		attr->exclude_callchain_kernel = true;
		return true;
	}
	return false;
}

static bool has_pmu_in_config(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) &&
	       attr->config > UINT32_MAX;
}

static bool use_clock_for_cycles(struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->type != PERF_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    attr->branch_sample_type)
		return false;
	log_warning("this machine cannot count cycles; sampling cpu-clock instead");
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	free(TAKE(event->name, format("cpu-clock%s", attr->exclude_kernel ? ":u"
						     : attr->exclude_user ? ":k"
									  : "")));
	return true;
}

static bool give_way(struct event *event, int failure)
{
	struct perf_event_attr *attr = &event->attr;
	bool unsupported = failure == EINVAL || failure == EOPNOTSUPP;
	bool absent = failure == ENOENT || failure == ENXIO || failure == ENODEV;

	if (failure == EACCES)
		return ask_for_less(event);
	if (failure == EINVAL && drop_unknown_field(attr))
		return true;
	/* Then the CPU chooses the PMU, as it must on arm64 before Linux 6.6. */
	if (failure == ENOENT && has_pmu_in_config(attr))
		attr->config &= UINT32_MAX;
	else if ((unsupported || failure == ENXIO) && event->most_precise && attr->precise_ip)
		attr->precise_ip--;
	else if (unsupported && attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		attr->branch_sample_type &= ~PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (unsupported && attr->exclude_guest)
		attr->exclude_guest = false;
	else
		return absent && event->may_be_clock && use_clock_for_cycles(event);
	return true;
}

static struct error *explain_denial(struct error *error, const struct event *event,
				    const struct event_place *place)
{
	long level = kernel_sysctl("perf_event_paranoid", 2);
	long needed = event->attr.type == PERF_TYPE_TRACEPOINT ? -1
		      : place->tid < 0			       ? 0
		      : event->attr.exclude_kernel	       ? 2
							       : 1;

	if (error->code == EPERM && prctl(PR_GET_SECCOMP) > 0)
		return error_remedy(error, "a seccomp filter forbids it: give the container %s",
				    needed_capabilities(false));
	if (level > needed)
		return error_remedy(error,
				    "kernel.perf_event_paranoid is %ld: run 'sysctl "
				    "kernel.perf_event_paranoid=%ld', or use sudo or %s",
				    level, needed, needed_capabilities(false));
	return error_remedy(error, "another user's process needs sudo, or CAP_PERFMON and "
				   "CAP_SYS_PTRACE");
}

static struct error *explain(int failure, const struct event *event,
			     const struct event_place *place)
{
	struct error *error = error_errno(failure, "cannot open the event %s", event->name);

	switch (failure) {
	case EACCES:
	case EPERM:
		return explain_denial(error, event, place);
	case ENOSYS:
		return error_remedy(error, "this kernel has no CONFIG_PERF_EVENTS");
	case EMFILE:
		return error_remedy(error,
				    "it takes a descriptor for each thread on each CPU: raise "
				    "'ulimit -Hn', or run with the right to load BPF");
	case EOVERFLOW:
		return error_remedy(error, "lower the depth, or raise kernel.perf_event_max_stack");
	default:
		break;
	}
	/* The kernel gives perf_event to new cgroups only once the root has had a controller. */
	if (place->cgroup_fd >= 0 && event->attr.type == PERF_TYPE_SOFTWARE)
		return error_remedy(
			error, "the cgroup lacks the perf_event controller: unmount it from cgroup "
			       "v1, and write +pids to the root's cgroup.subtree_control");
	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		return error_remedy(error, "a CPU has few breakpoints, each of 1, 2, 4 or 8 "
					   "aligned bytes, and x86 has none for reads alone");
	if (event->attr.branch_sample_type)
		return error_remedy(error,
				    "branch stacks need a hardware event, such as -e cycles, "
				    "on a CPU that records them");
	if (event->attr.precise_ip)
		return error_remedy(error,
				    "this machine may lack it or its precision: try fewer :p");
	return error_remedy(error, "this machine cannot sample it; most virtual machines have only "
				   "software events, such as cpu-clock");
}

struct error *event_open(struct event *event, const struct event_place *place, int *fd)
{
	bool in_cgroup = place->cgroup_fd >= 0;

	for (;;) {
		*fd = (int)syscall(SYS_perf_event_open, &event->attr,
				   in_cgroup ? place->cgroup_fd : place->tid, place->cpu,
				   place->leader_fd,
				   PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0));

		int failure = errno;

		if (*fd >= 0)
			return nullptr;
		if (event->id_count || !give_way(event, failure))
			return explain(failure, event, place);
	}
}

struct error *event_probe(enum probe_scope scope, int *fd)
{
	bool hardware = scope == PROBE_HARDWARE;
	struct event event = {
		.name = hardware ? "cycles" : "cpu-clock",
		.attr = { .type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
			  .size = sizeof(event.attr),
			  .disabled = true,
			  .exclude_kernel = scope != PROBE_KERNEL },
	};
	struct event_place place = { scope == PROBE_CPU ? -1 : 0, -1, sched_getcpu(), -1 };

	return event_open(&event, &place, fd);
}
