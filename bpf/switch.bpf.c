// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Times each wait of the targets' threads as it ends, and chooses it in proportion to its length,
 * or surely if it is long.
 *
 * Every switch of the machine pays for each hook, so there is only one. It runs in the thread that
 * has just got the CPU, since only that can read its user stack. Each CPU remembers who had it
 * last.
 */
#include "waits.h"

#define SHORTEST_INTERVAL 500000
#define WINDOW 10000000
#define SAMPLES_IN_A_WINDOW 32 /* on each CPU; with more, the interval doubles */
#define MOST_DOUBLINGS 20
#define WHOLE (1ULL << 24)

/* At least so many frames are the hook's own, __schedule() and its caller. */
#define TRACEPOINT_FRAMES 4
#define KPROBE_FRAMES 2

struct thread_waits {
	__u64 since;		      /* or 0 while it runs */
	__u64 run_delay, preemptions; /* before this wait */
	__u32 phase;		      /* towards its next sample, in parts of WHOLE */
	__u32 cpu;
};

/* By the address of the task. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1); /* the loader sets it */
	__uint(key_size, sizeof(__u64));
	__uint(value_size, sizeof(struct thread_waits));
} threads SEC(".maps");

struct cpu_waits {
	__u64 running; /* a key of `threads`, or 0 */
	__u64 window;
	__u32 samples, doublings;
	struct wait_record record;
	struct sleeper_record sleeper;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct cpu_waits));
} cpus SEC(".maps");

static __always_inline struct cpu_waits *this_cpu(void)
{
	__u32 first = 0;

	return bpf_map_lookup_elem(&cpus, &first);
}

static __always_inline struct thread_waits *find_thread(__u64 key)
{
	return bpf_map_lookup_elem(&threads, &key);
}

static __always_inline struct thread_waits *add_thread(__u64 key)
{
	struct thread_waits fresh = { .phase = bpf_get_prandom_u32() % WHOLE + 1 };

	bpf_map_update_elem(&threads, &key, &fresh, BPF_NOEXIST);

	struct thread_waits *thread = find_thread(key);

	if (!thread)
		__sync_fetch_and_add(&waits.missed, 1);
	return thread;
}

static __always_inline void remove_thread(__u64 key)
{
	bpf_map_delete_elem(&threads, &key);
}

/* Ends a wait, and returns how much of it came after the waits were enabled. */
static __always_inline __u64 take_length(struct thread_waits *thread, __u64 now)
{
	__u64 since = __sync_lock_test_and_set(&thread->since, 0);

	if (since && since < waits.enabled_at)
		since = waits.enabled_at;
	return since && since < now ? now - since : 0;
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

/* The part of a wait in which the thread lacked only a CPU, scaled from `length` to `weight`. */
static __always_inline __u64 runnable_part(struct task_struct *task, struct thread_waits *thread,
					   __u64 length, __u64 weight)
{
	__u64 delay = run_delay(task) - thread->run_delay;

	if (task->nivcsw != thread->preemptions || delay > length)
		return weight;
	return length == weight ? delay : delay * WHOLE / length * weight / WHOLE;
}

static __always_inline void end_wait(void *context, __u32 own_frames, struct cpu_waits *cpu,
				     struct thread_waits *thread, __u64 now)
{
	struct wait_record *record = &cpu->record;
	__u64 length = take_length(thread, now);

	record->length = length && waits.enabled_at ? choose(cpu, thread, length, now) : 0;
	if (!record->length)
		return;
	record->runnable =
		runnable_part(bpf_get_current_task_btf(), thread, length, record->length);
	record->frame_count = count_frames(
		bpf_get_stack(context, record->frames, sizeof(record->frames), own_frames));
	send_wait(context, record);
}

/* How long the events of both threads stood still. If the kernel swapped them, they never did. */
static __always_inline __u64 switch_time(__u64 from, struct task_struct *to)
{
	__u64 started = perf_context_stamp(address_of(to));

	if (!bpf_core_field_exists(to->sched_info) ||
	    started - to->sched_info.last_arrival > 2 * LONGEST_SWITCH)
		return 0;

	__u64 time = started - perf_context_stamp(from);

	return time < LONGEST_SWITCH ? time : 0;
}

/* For a switch between two other tasks, the usual scope gets through this with no helper call. */
static __always_inline int take_switch(void *context, __u32 own_frames)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_waits *cpu = this_cpu();
	bool is_target = task->mm && current_is_target();

	if (!is_target && settings.scope == SCOPE_CGROUP)
		remove_thread(bpf_get_current_task());
	if (!cpu || (!is_target && !cpu->running))
		return 0;

	__u64 now = bpf_ktime_get_ns(), key = is_target ? bpf_get_current_task() : 0;
	struct thread_waits *thread = cpu->running ? find_thread(cpu->running) : NULL;

	/* The thread that has left may already run elsewhere. */
	if (thread && thread->cpu == bpf_get_smp_processor_id())
		thread->since = now - (key ? switch_time(cpu->running, task) : 0);
	cpu->running = key;
	thread = key ? find_thread(key) ?: add_thread(key) : NULL;
	if (!thread)
		return 0;
	thread->cpu = bpf_get_smp_processor_id();
	end_wait(context, own_frames, cpu, thread, now);
	thread->run_delay = run_delay(task);
	thread->preemptions = task->nivcsw;
	return 0;
}

/* The loader attaches one of these two: sched_exit_tp, or a probe on finish_task_switch(). */
SEC("raw_tp/sched_exit_tp")
int BPF_PROG(on_switch, bool is_switch)
{
	return is_switch ? take_switch(ctx, TRACEPOINT_FRAMES) : 0;
}

SEC("kprobe")
int on_switch_old(void *context)
{
	return take_switch(context, KPROBE_FRAMES);
}

SEC("raw_tp/sched_process_free")
int BPF_PROG(on_free, __u64 task)
{
	remove_thread(task);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_fork, struct task_struct *child)
{
	mark_child(child);
	return 0;
}

/* A thread may have had its CPU since before there was a hook. */
static __always_inline void note_running(struct task_struct *task, struct thread_waits *thread)
{
	__u32 first = 0, number = cpu_of(task);
	struct cpu_waits *cpu = bpf_map_lookup_percpu_elem(&cpus, &first, number);

	thread->cpu = number;
	thread->run_delay = run_delay(task);
	thread->preemptions = task->nivcsw;
	if (cpu)
		__sync_val_compare_and_swap(&cpu->running, 0, address_of(task));
}

/* Starts to time the threads that no switch has shown yet, and cuts off the waits of the others. */
SEC("iter/task")
int list_sleepers(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct cpu_waits *cpu = this_cpu();
	__u64 now = bpf_ktime_get_ns();

	if (!task || !cpu || !task->mm)
		return 0;

	struct thread_waits *thread = find_thread(address_of(task));
	struct sleeper_record *sleeper = &cpu->sleeper;

	if (!thread && is_marked(process_number(task))) {
		thread = add_thread(address_of(task));
		if (thread && is_on_cpu(task))
			note_running(task, thread);
	}
	if (!thread || is_on_cpu(task))
		return 0;
	if (!thread->since || waits.least_slept == ~0ULL) {
		thread->run_delay = run_delay(task);
		thread->preemptions = task->nivcsw - !task->__state;
		thread->since = now;
	}
	if (now < thread->since || now - thread->since < waits.least_slept)
		return 0;
	describe_sleeper(task, sleeper);
	sleeper->moves = count_switches(task);
	sleeper->wait.time = now;
	sleeper->wait.length = take_length(thread, now);
	sleeper->wait.runnable = task->nivcsw != thread->preemptions ? sleeper->wait.length : 0;
	sleeper->wait.frame_count = count_frames(
		bpf_get_task_stack(task, sleeper->wait.frames, sizeof(sleeper->wait.frames), 0));
	/* A record that does not fit is asked for again. */
	if (sleeper->wait.length && bpf_seq_write(context->meta->seq, sleeper, sizeof(*sleeper)))
		now -= sleeper->wait.length;
	if (!is_on_cpu(task))
		thread->since = now;
	return 0;
}
