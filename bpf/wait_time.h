/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * How much time the waits that polls see stand for. One that no poll could have missed counts with
 * its own length. A shorter one is a sample, and counts with the interval between polls. The
 * scheduler's accounts show how far a thread's sum is off, and later samples make that good.
 */
#pragma once

#include "waits.h"

#define MOST_TRUST 32

struct wait_time {
	__u64 polled_at;
	__u64 sleeps, queue, queue_lag; /* of the thread and its run queue, at that poll */

	__u64 counted_at, runtime;
	__s64 unreported; /* time off the CPU */
	__s64 error;	  /* the same, as the last sample left it */

	/* As the last wait began: the perf context, and the thread's runtime less that of it. */
	__u64 context, unsampled;
	__u64 trust; /* at so many waits in a row, it was the same and had stopped */

	struct {
		__u64 began_after; /* or 0 if the thread is not known to wait */
		__u64 departure;   /* by the scheduler's clock, or 0 */
		__u64 switches, arrivals, run_delay;
		__u64 polled, reported;
		bool is_runnable, is_preempted;
	} wait;
};

static __always_inline __s64 clamp(__s64 value, __s64 least, __s64 most)
{
	value = value < least ? least : value;
	return value > most ? most : value;
}

/* A tick may take half as long again as it does on average. */
static __always_inline __u64 shortest_sure_wait(void)
{
	return waits.interval * 3 / 2;
}

static __always_inline void start_counting(struct wait_time *time, struct task_struct *task,
					   __u64 now)
{
	*time = (struct wait_time){ .polled_at = now,
				    .counted_at = now,
				    .runtime = task->se.sum_exec_runtime };
}

/* The runtime of a thread that runs is behind, by up to a tick. The next call mends that. */
static __always_inline void count_time(struct wait_time *time, struct task_struct *task, __u64 now)
{
	__u64 runtime = task->se.sum_exec_runtime;

	time->unreported += (__s64)(now - time->counted_at - (runtime - time->runtime));
	time->counted_at = now;
	time->runtime = runtime;
}

/* What interrupts and the hypervisor take from a running thread is neither runtime nor a wait. */
static __always_inline void note_poll(struct wait_time *time, struct task_struct *task, __u64 now)
{
	struct rq *queue = task->se.cfs_rq->rq;
	__u64 lag = queue->clock - queue->clock_task, more = lag - time->queue_lag;

	if (is_on_cpu(task) && address_of(queue) == time->queue && more < now - time->polled_at) {
		time->unreported -= (__s64)more;
		time->unsampled -= more; /* since the context's time has it */
	}
	time->polled_at = now;
	time->sleeps = task->nvcsw;
	time->queue = address_of(queue);
	time->queue_lag = lag;
}

/*
 * Part of each switch is runtime to the scheduler, while the thread's events stand still: a few
 * microseconds, or a hundred if a virtual CPU must wake. It must count as waiting, or no event has
 * it. Between two related threads the kernel may swap the events and stop none; then their time is
 * of no one thread. The longer no poll has seen a swap, the larger a difference is believed.
 */
static __always_inline void count_switching(struct wait_time *time, struct task_struct *task,
					    __u64 switches)
{
	struct perf_event_context *context = task->perf_event_ctxp;
	__u64 unsampled = time->runtime - context->time.time, more = unsampled - time->unsampled;
	bool have_stopped = context->time.stamp > task->sched_info.last_arrival;

	if (!have_stopped || address_of(context) != time->context)
		time->trust = 0;
	else if (time->trust < MOST_TRUST)
		time->trust++;
	if (switches > 1 && more < switches * time->trust * LONGEST_SWITCH)
		time->unreported += (__s64)more;
	time->context = have_stopped ? address_of(context) : 0;
	time->unsampled = unsampled;
}

/* The thread is off its CPU, and was not in this wait at the poll before. */
static __always_inline void begin_wait(struct wait_time *time, struct task_struct *task,
				       __u64 switches, __u64 now)
{
	struct rq *queue = task->se.cfs_rq->rq;
	__u64 left = task->se.exec_start; /* 0 once it has moved to another queue */

	count_time(time, task, now);
	time->wait.began_after = time->polled_at;
	time->wait.departure = left ? left + queue->clock - queue->clock_task : 0;
	count_switching(time, task, switches - time->wait.switches);
	time->wait.switches = switches;
	time->wait.arrivals = task->sched_info.pcount;
	time->wait.run_delay = task->sched_info.run_delay;
	time->wait.polled = waits.interval;
	time->wait.reported = 0;
	time->wait.is_runnable = !task->__state;
	time->wait.is_preempted = time->wait.is_runnable && task->nvcsw == time->sleeps;
}

static __always_inline void continue_wait(struct wait_time *time, struct task_struct *task,
					  __u64 now)
{
	count_time(time, task, now);
	time->wait.polled += waits.interval;
}

/* The whole length of a wait that has ended, or 0 if the scheduler no longer tells it. */
static __always_inline __u64 exact_length(const struct wait_time *time, struct task_struct *task,
					  __u64 now)
{
	__u64 length = task->sched_info.last_arrival - time->wait.departure;
	bool is_known = time->wait.departure && task->sched_info.pcount == time->wait.arrivals + 1;

	return is_known && length <= now - time->wait.began_after ? length : 0;
}

static __always_inline __u64 report(struct wait_time *time, __s64 length)
{
	if (length <= 0)
		return 0;
	time->unreported -= length;
	time->wait.reported += length;
	return length;
}

/* The time off the CPU since the last sample, as far as it may be of this wait. */
static __always_inline __u64 report_counted(struct wait_time *time)
{
	__s64 most = (__s64)(time->counted_at - time->wait.began_after - time->wait.reported);

	return report(time, clamp(time->unreported - time->error, 0, most));
}

/*
 * An error of an interval is usual, since a sample stands for time after it too. Of the rest it
 * takes only a quarter, since that is of other waits.
 */
static __always_inline __u64 report_sample(struct wait_time *time)
{
	__s64 usual = (__s64)waits.interval, most = 16 * usual;
	__s64 excess = clamp(time->error, -most, most) - clamp(time->error, -usual, usual);
	__u64 length =
		report(time, (__s64)(time->wait.polled - time->wait.reported) + (excess >> 2));

	/* A larger error is one of the accounts. */
	time->error = time->unreported = clamp(time->unreported, -most, most);
	return length;
}

/* Adds the time so far of a wait that goes on. */
static __always_inline void cut_wait(struct wait_time *time, struct wait_record *record)
{
	__u64 length = report_counted(time);

	record->length += length;
	record->runnable += time->wait.is_runnable ? length : 0;
}

/* Adds the time of a wait that has ended. */
static __always_inline void end_wait(struct wait_time *time, struct task_struct *task, __u64 now,
				     struct wait_record *record)
{
	const __u64 whole = 1 << 10;
	__u64 exact = exact_length(time, task, now), length;
	__u64 delay = task->sched_info.run_delay - time->wait.run_delay;

	if (exact >= shortest_sure_wait()) {
		length = report(time, (__s64)(exact - time->wait.reported));
	} else if (!exact && now - time->wait.began_after > 3 * shortest_sure_wait()) {
		count_time(time, task, now);
		length = report_counted(time);
	} else {
		length = report_sample(time);
		delay = exact ? delay * whole / exact * length / whole : delay;
	}
	if (delay > length || (exact ? time->wait.is_preempted : time->wait.is_runnable))
		delay = length;
	record->length += length;
	record->runnable += delay;
	time->wait.began_after = 0;
}
