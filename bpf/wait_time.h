/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * How much time the waits that a poll sees stand for, from the scheduler's own accounts. A wait
 * that no poll could have missed counts with its own length. A shorter one is a sample: it takes
 * the thread's time off the CPU that no other wait has taken, so that the sum is the true one.
 */
#pragma once

#include "kernel.h"

/* Past so many intervals, unreported time is taken for an error of the accounts. */
#define MOST_INTERVALS_UNREPORTED 8

struct wait_time {
	__u64 polled_at;
	__u64 sleeps;		/* at that poll */
	__u64 queue, queue_lag; /* the thread's run queue at that poll */

	__u64 counted_at, runtime;
	__s64 unreported; /* time off the CPU */
	bool has_sampled;

	struct {
		__u64 seen_at; /* first; or 0 if it is not known to wait */
		__u64 began_after;
		__u64 departure; /* by the scheduler's clock, or 0 */
		__u64 switches, arrivals, run_delay;
		__u64 reported;
		bool is_runnable, is_preempted;
	} wait;
};

static __always_inline void start_counting(struct wait_time *time, struct task_struct *task,
					   __u64 now)
{
	*time = (struct wait_time){ .polled_at = now,
				    .counted_at = now,
				    .runtime = task->se.sum_exec_runtime };
}

/* The scheduler's sum is behind for a thread that runs, by up to a tick. The next call mends that.
 */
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

	if (is_on_cpu(task) && address_of(queue) == time->queue && more < now - time->polled_at)
		time->unreported -= (__s64)more;
	time->polled_at = now;
	time->sleeps = task->nvcsw;
	time->queue = address_of(queue);
	time->queue_lag = lag;
}

/* The thread is off its CPU, and was not in this wait at the poll before. */
static __always_inline void begin_wait(struct wait_time *time, struct task_struct *task,
				       __u64 switches, __u64 now, __u64 interval)
{
	struct rq *queue = task->se.cfs_rq->rq;
	__s64 most = (__s64)(MOST_INTERVALS_UNREPORTED * interval + now - time->polled_at);
	__u64 left = task->se.exec_start; /* 0 once it has moved to another queue */

	count_time(time, task, now);
	if (time->unreported > most)
		time->unreported = most;
	if (time->unreported < -(__s64)interval)
		time->unreported = -(__s64)interval;
	time->wait.seen_at = now;
	time->wait.began_after = time->polled_at;
	time->wait.departure = left ? left + queue->clock - queue->clock_task : 0;
	time->wait.switches = switches;
	time->wait.arrivals = task->sched_info.pcount;
	time->wait.run_delay = task->sched_info.run_delay;
	time->wait.reported = 0;
	time->wait.is_runnable = !task->__state;
	time->wait.is_preempted = time->wait.is_runnable && task->nvcsw == time->sleeps;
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

/* Adds the time so far of a wait that goes on. */
static __always_inline void cut_wait(struct wait_time *time, struct wait_record *record)
{
	__u64 length = report(time, time->unreported);

	record->length += length;
	record->runnable += time->wait.is_runnable ? length : 0;
}

/* Adds the time of a wait that has ended. Polls are at most `interval` apart. */
static __always_inline void end_wait(struct wait_time *time, struct task_struct *task, __u64 now,
				     __u64 interval, struct wait_record *record)
{
	const __u64 whole = 1 << 10;
	__u64 exact = exact_length(time, task, now), length;
	__u64 delay = task->sched_info.run_delay - time->wait.run_delay;

	if (exact >= interval) {
		length = report(time, (__s64)(exact - time->wait.reported));
	} else if (!exact && now - time->wait.seen_at > 2 * interval) {
		count_time(time, task, now);
		length = report(time, time->unreported);
	} else {
		/* A thread's first sample makes up for what is left unreported at its end. */
		if (!time->has_sampled && time->unreported < (__s64)waits.interval)
			time->unreported = (__s64)waits.interval;
		time->has_sampled = true;
		length = report(time, time->unreported);
		delay = exact ? delay * whole / exact * length / whole : delay;
	}
	record->length += length;
	if (delay > length || (exact ? time->wait.is_preempted : time->wait.is_runnable))
		delay = length;
	record->runnable += delay;
	time->wait.seen_at = 0;
}
