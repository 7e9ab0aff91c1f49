// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Times each wait of the targets' threads. A thread's stacks do not change while it waits, so they
 * are taken when it ends, and only if it is chosen: in proportion to its length, or surely if it is
 * long. The user stack can be read only once the thread runs again, in a second hook.
 */
#include "target.h"
#include "wait_record.h"

#define SHORTEST_INTERVAL 500000
#define WINDOW 10000000
#define SAMPLES_IN_A_WINDOW 32 /* on each CPU; with more, the interval doubles */
#define MOST_DOUBLINGS 20
#define WHOLE (1ULL << 24)

struct wait_state waits;

struct thread_waits {
	__u64 since; /* or 0 while it runs */
	__u64 run_delay;
	__u32 phase; /* towards its next sample, in parts of WHOLE */
	__u32 preempted;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread_waits);
} threads SEC(".maps");

struct cpu_waits {
	__u64 window;
	__u32 samples, doublings;
	__u64 measured; /* the length of the wait in `record`, or 0 if there is none */
	__u64 run_delay, preempted;
	struct wait_record record;
	struct sleeper_record sleeper;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct cpu_waits));
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 1); /* the loader sets it */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} events SEC(".maps");

/* So that the second hook is one load for nearly every switch of the machine. */
__u64 chosen;

static __always_inline struct cpu_waits *this_cpu(void)
{
	__u32 first = 0;

	return bpf_map_lookup_elem(&cpus, &first);
}

static __always_inline struct thread_waits *start_timing(struct task_struct *task)
{
	struct thread_waits *thread =
		bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (thread && !thread->phase)
		thread->phase = bpf_get_prandom_u32() % WHOLE + 1;
	return thread;
}

/* Ends a wait, and returns how much of it came after the waits were enabled. */
static __always_inline __u64 take_length(struct thread_waits *thread, __u64 now)
{
	__u64 since = __sync_lock_test_and_set(&thread->since, 0);

	if (since && since < waits.enabled_at)
		since = waits.enabled_at;
	return since && since < now ? now - since : 0;
}

static __always_inline void take_frames(struct task_struct *task, struct wait_record *record)
{
	long size = bpf_get_task_stack(task, record->frames, sizeof(record->frames), 0);

	record->frame_count = size > 0 ? (__u64)size / sizeof(__u64) : 0;
}

/* How much time a wait stands for, or 0 if it is left out. */
static __always_inline __u64 choose(struct cpu_waits *cpu, struct thread_waits *thread,
				    __u64 length, __u64 now)
{
	if (cpu->window != now / WINDOW) {
		if (now / WINDOW > cpu->window + MOST_DOUBLINGS)
			cpu->doublings = 0;
		if (cpu->samples < SAMPLES_IN_A_WINDOW / 3 && cpu->doublings)
			cpu->doublings--;
		cpu->window = now / WINDOW;
		cpu->samples = 0;
	}

	__u64 interval = (__u64)SHORTEST_INTERVAL << cpu->doublings;

	if (interval > waits.exact_from)
		interval = waits.exact_from;
	if (length < interval) {
		thread->phase += length * WHOLE / interval;
		if (thread->phase <= WHOLE)
			return 0;
		thread->phase -= WHOLE;
		length = interval;
	}
	if (++cpu->samples % SAMPLES_IN_A_WINDOW == 0 && cpu->doublings < MOST_DOUBLINGS)
		cpu->doublings++;
	return length;
}

static __always_inline void end_wait(struct task_struct *task, struct thread_waits *thread,
				     __u64 now)
{
	__u64 length = take_length(thread, now);
	struct cpu_waits *cpu = this_cpu();
	__u64 weight = cpu && length ? choose(cpu, thread, length, now) : 0;

	if (!weight)
		return;
	cpu->record.time = now;
	cpu->record.length = weight;
	cpu->run_delay = thread->run_delay;
	cpu->preempted = thread->preempted;
	take_frames(task, &cpu->record);
	if (!cpu->measured)
		__sync_fetch_and_add(&chosen, 1);
	cpu->measured = length;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempted, struct task_struct *previous, struct task_struct *next)
{
	if (!waits.enabled_at)
		return 0;

	struct thread_waits *leaving =
		previous->mm && current_is_target() ? start_timing(previous) : NULL;
	struct thread_waits *coming =
		next->bpf_storage ? bpf_task_storage_get(&threads, next, NULL, 0) : NULL;
	__u64 now = 0;

	if (leaving) {
		leaving->run_delay = run_delay(previous);
		leaving->preempted = preempted || !previous->__state;
		leaving->since = now = bpf_ktime_get_ns();
	}
	if (coming)
		end_wait(next, coming, now ?: bpf_ktime_get_ns());
	return 0;
}

/* The kernel adds the thread's user registers and stack. */
static __always_inline int emit_wait(void *context)
{
	struct cpu_waits *cpu = chosen ? this_cpu() : NULL;

	if (!cpu || !cpu->measured)
		return 0;

	__u64 delay = run_delay(bpf_get_current_task_btf()) - cpu->run_delay;

	if (cpu->preempted || delay > cpu->measured)
		cpu->record.runnable = cpu->record.length;
	else if (cpu->measured == cpu->record.length)
		cpu->record.runnable = delay;
	else
		cpu->record.runnable = delay * WHOLE / cpu->measured * cpu->record.length / WHOLE;
	bpf_perf_event_output(context, &events, BPF_F_CURRENT_CPU, &cpu->record,
			      sizeof(cpu->record));
	cpu->measured = 0;
	__sync_fetch_and_add(&chosen, -1);
	return 0;
}

/* The loader attaches one of these two: sched_exit_tp, or a probe on finish_task_switch(). */
SEC("raw_tp/sched_exit_tp")
int on_switched(void *context)
{
	return emit_wait(context);
}

SEC("kprobe")
int on_switched_old(void *context)
{
	return emit_wait(context);
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_fork, struct task_struct *child)
{
	if (child->pid == child->tgid && settings.scope == SCOPE_MARKED)
		mark_process(thread_number(child), settings.follow_children && current_is_target());
	return 0;
}

static __always_inline bool is_marked(__u32 pid)
{
	return pid && (settings.scope == SCOPE_ALL || has_mark(pid));
}

/* Starts to time the threads that are waiting unseen, and cuts off the waits of the others. */
SEC("iter/task")
int list_sleepers(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct cpu_waits *cpu = this_cpu();
	__u64 now = bpf_ktime_get_ns();

	if (!task || !cpu || !task->mm)
		return 0;

	struct thread_waits *thread = bpf_task_storage_get(&threads, task, NULL, 0);
	struct sleeper_record *sleeper = &cpu->sleeper;

	if (!thread && is_marked(process_number(task)))
		thread = start_timing(task);
	if (!thread || is_on_cpu(task))
		return 0;
	if (!thread->since || waits.least_slept == ~0ULL) {
		thread->run_delay = run_delay(task);
		thread->preempted = !task->__state;
		thread->since = now;
	}
	if (now < thread->since || now - thread->since < waits.least_slept)
		return 0;
	sleeper->pid = process_number(task);
	sleeper->tid = thread_number(task);
	sleeper->switches = task->nvcsw + task->nivcsw;
	sleeper->wait.time = now;
	sleeper->wait.length = take_length(thread, now);
	sleeper->wait.runnable = thread->preempted ? sleeper->wait.length : 0;
	take_frames(task, &sleeper->wait);
	bpf_probe_read_kernel(sleeper->registers, USER_REGISTERS_SIZE,
			      (void *)bpf_task_pt_regs(task));
	/* A record that does not fit is asked for again. */
	if (sleeper->wait.length && bpf_seq_write(context->meta->seq, sleeper, sizeof(*sleeper)))
		now -= sleeper->wait.length;
	if (!is_on_cpu(task))
		thread->since = now;
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
