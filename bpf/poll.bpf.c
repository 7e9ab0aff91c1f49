// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Times waits with no hook in the scheduler, so that other processes pay nothing for them. A timer
 * polls the targets' threads. For one that waits, it takes the kernel's stack and queues task work,
 * which the thread runs before it returns to user space, with its user stack as it was.
 */
#include "poll_thread.h"

#define TICK 1000000 /* on average: no program may fall in step with the polls */
#define QUIET_AFTER 1000000000
#define STAY_ON_CPU 100000000

#define POLLS_IN_A_TICK 64
#define STACKS_IN_A_TICK 6 /* on average */

#define TIMER_ABSOLUTE 1
#define TIMER_PINNED 2
#define CLOCK_MONOTONIC 1

/*
 * The threads to poll: all but those that have slept for a while. Only the timer changes this list.
 * The others hand it their `newcomers`.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* the loader sets it */
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u64));
} polled SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 1); /* the loader sets it */
	__uint(value_size, sizeof(__u64));
} newcomers SEC(".maps");

struct poller {
	struct bpf_timer timer;
	__u64 next_tick, moved_at;
	__u64 is_ticking;
	__u32 cpu, count;
	__u64 next, ticks_left, stacks; /* of this round */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct poller);
} pollers SEC(".maps");

/* The loader runs one iterator at a time. */
struct sleeper_record listed;

static __always_inline struct poller *find_poller(void)
{
	__u32 first = 0;

	return bpf_map_lookup_elem(&pollers, &first);
}

static __always_inline void set_timer(struct poller *poller, __u64 time)
{
	poller->next_tick = time;
	bpf_timer_start(&poller->timer, time, TIMER_ABSOLUTE | TIMER_PINNED);
}

static __always_inline void start_ticking(struct poller *poller, __u64 now)
{
	if (!__sync_lock_test_and_set(&poller->is_ticking, 1))
		set_timer(poller, now + bpf_get_prandom_u32() % TICK);
}

static __noinline void start_polling(struct thread *thread, __u64 key, __u64 now)
{
	struct poller *poller = find_poller();

	if (!poller || !waits.enabled_at)
		return;
	if (!thread->is_polled) {
		thread->is_polled = !bpf_map_push_elem(&newcomers, &key, 0);
		thread->time.polled_at = now;
	}
	start_ticking(poller, now);
}

/* The timer's interrupts belong on a CPU that the targets use. It stays put while a tick runs. */
static __always_inline void bring_timer(__u64 now)
{
	struct poller *poller = find_poller();

	if (poller && poller->is_ticking && poller->cpu != bpf_get_smp_processor_id() &&
	    now - poller->moved_at > STAY_ON_CPU && poller->next_tick > now)
		set_timer(poller, poller->next_tick);
}

/* The current thread's user stack is about to change. */
static __always_inline int send_waits(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = find_thread(address_of(task));

	if (!thread)
		return 0;
	thread->moves++;
	if (!lock_thread(thread, MOST_LOCK_TRIES)) {
		thread->place = 0;
		return 0;
	}
	finish_wait(thread, task, bpf_ktime_get_ns());
	check_place(thread, task);
	for (__u32 i = 0; waits.enabled_at && i < STACKS && i < thread->stack_count; i++) {
		if (thread->waits[i].length)
			send_wait(context, &thread->waits[i]);
	}
	thread->stack_count = 0;
	unlock_thread(thread);
	return 0;
}

SEC("raw_tp/bpf_trigger_tp")
int BPF_PROG(on_return, int pid)
{
	return pid ? 0 : send_waits(ctx);
}

/* It is on sched_prepare_exec too: both change the registers before the return. */
SEC("raw_tp/signal_deliver")
int on_detour(void *context)
{
	return send_waits(context);
}

/* Task work has no context to send samples with, so it raises a tracepoint. */
static int run_work(void *map, __u64 *key, struct thread *thread)
{
	bpf_preempt_disable();
	bpf_modify_return_test_tp(0);
	if (lock_thread(thread, MOST_LOCK_TRIES)) {
		thread->has_work = false;
		start_polling(thread, *key, bpf_ktime_get_ns());
		unlock_thread(thread);
	}
	bpf_preempt_enable();
	bring_timer(bpf_ktime_get_ns());
	return 0;
}

/* Returns whether it took a stack. The thread is locked. */
static __noinline bool poll_thread(struct thread *thread, __u64 key, __u64 now)
{
	struct task_struct *task = KERNEL(struct task_struct, key);
	__u64 switches = count_switches(task);
	bool is_waiting = task->mm && !is_on_cpu(task);
	bool is_same = thread->time.wait.began_after && switches == thread->time.wait.switches;

	if (is_waiting && is_same)
		continue_wait(&thread->time, task, now);
	else
		finish_wait(thread, task, now);

	struct task_struct *held = is_waiting && !is_same ? bpf_task_from_pid(task->pid) : NULL;

	if (held && address_of(held) == key)
		take_wait(thread, held, switches, now);
	if (held)
		bpf_task_release(held);
	note_poll(&thread->time, task, now);
	return is_waiting && !is_same;
}

/* Task work tells when a thread wakes, but one that waits for a disk may wait again before that. */
static __always_inline bool needs_polls(const struct thread *thread, __u64 key, __u64 now)
{
	struct task_struct *task = KERNEL(struct task_struct, key);
	__u64 since = thread->time.wait.began_after;

	return task->mm &&
	       !(since && now - since > QUIET_AFTER && task->__state & TASK_INTERRUPTIBLE);
}

static long take_newcomer(__u64 index, struct poller **poller)
{
	__u32 end = (*poller)->count;
	__u64 *key = bpf_map_lookup_elem(&polled, &end);

	if (!key || bpf_map_pop_elem(&newcomers, key))
		return 1;
	(*poller)->count++;
	return 0;
}

static long poll_next(__u64 index, struct poller **context)
{
	struct poller *poller = *context;
	__u32 at = poller->next, last = poller->count - 1;
	__u64 *key = bpf_map_lookup_elem(&polled, &at);
	__u64 *last_key = bpf_map_lookup_elem(&polled, &last);

	if (at >= poller->count || !key || !last_key)
		return 1;

	struct thread *thread = find_thread(*key);
	bool stays = thread;

	if (thread && lock_thread(thread, 1)) {
		__u64 now = bpf_ktime_get_ns();

		poller->stacks += poll_thread(thread, *key, now);
		stays = thread->is_polled = thread->is_polled && needs_polls(thread, *key, now);
		unlock_thread(thread);
	}
	if (stays) {
		poller->next++;
	} else {
		*key = *last_key;
		poller->count--;
	}
	return 0;
}

/*
 * A round polls each thread once. With many it takes several ticks, though never so many as to miss
 * a wait that must be exact. It shortens slowly: a pace that followed the threads would be biased.
 */
static __always_inline void plan_round(struct poller *poller)
{
	__u64 ticks = waits.interval / TICK * 7 / 8, most = waits.exact_from / TICK / 2;

	if (ticks < poller->stacks / STACKS_IN_A_TICK)
		ticks = poller->stacks / STACKS_IN_A_TICK;
	if (ticks <= poller->count / POLLS_IN_A_TICK)
		ticks = poller->count / POLLS_IN_A_TICK + 1;
	poller->ticks_left = ticks < most ? ticks : most;
	poller->next = poller->stacks = 0;
	waits.interval = poller->ticks_left * TICK;
}

static int on_tick(void *map, __u32 *key, struct poller *poller)
{
	__u64 now = bpf_ktime_get_ns(), newcomer;
	struct poller *context = poller;

	if (poller->cpu != bpf_get_smp_processor_id()) {
		poller->cpu = bpf_get_smp_processor_id();
		poller->moved_at = now;
	}
	bpf_loop(PID_LIMIT, take_newcomer, &context, 0);
	if (!poller->ticks_left)
		plan_round(poller);
	if (waits.enabled_at)
		bpf_loop((poller->count - poller->next + poller->ticks_left - 1) /
				 poller->ticks_left,
			 poll_next, &context, 0);
	poller->ticks_left--;
	if (waits.enabled_at && poller->count) {
		set_timer(poller, now + TICK / 2 + bpf_get_prandom_u32() % TICK);
		return 0;
	}
	poller->ticks_left = poller->stacks = 0;
	waits.interval = TICK;
	__sync_lock_test_and_set(&poller->is_ticking, 0);
	if (waits.enabled_at && (poller->count || !bpf_map_peek_elem(&newcomers, &newcomer)))
		start_ticking(poller, now);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_fork, struct task_struct *child)
{
	mark_child(child);

	struct thread *thread = is_marked(process_number(child)) ? add_thread(child) : NULL;

	if (thread && lock_thread(thread, 1)) {
		start_polling(thread, address_of(child), bpf_ktime_get_ns());
		unlock_thread(thread);
	}
	return 0;
}

SEC("raw_tp/sched_process_free")
int BPF_PROG(on_free, __u64 task)
{
	bpf_map_delete_elem(&threads, &task);
	return 0;
}

/* A thread whose records do not fit is listed again. */
static __always_inline void list_waits(struct seq_file *output, struct thread *thread,
				       struct task_struct *task, __u64 now)
{
	struct sleeper_record *sleeper = &listed;

	if (thread->time.wait.began_after)
		cut_wait(&thread->time, current_wait(thread));
	check_place(thread, task);
	describe_sleeper(task, sleeper);
	sleeper->moves = thread->moves;
	for (__u32 i = 0; i < STACKS && i < thread->stack_count; i++) {
		bpf_probe_read_kernel(&sleeper->wait, sizeof(sleeper->wait), &thread->waits[i]);
		sleeper->wait.time = now;
		if (sleeper->wait.length && bpf_seq_write(output, sleeper, sizeof(*sleeper)))
			return;
	}
	for (__u32 i = 0; i < STACKS; i++)
		thread->waits[i].length = thread->waits[i].runnable = 0;
	thread->unsent_since = now;
}

/* Polls the threads that the timer does not, and lists the waits that are overdue. */
SEC("iter.s/task")
int list_sleepers(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct poller *poller = find_poller();

	if (poller && !bpf_timer_init(&poller->timer, &pollers, CLOCK_MONOTONIC))
		bpf_timer_set_callback(&poller->timer, on_tick);
	if (!task || !task->mm || !is_marked(process_number(task)))
		return 0;

	__u64 key = address_of(task);
	struct thread *thread = find_thread(key) ?: add_thread(task);

	if (!thread || !lock_thread(thread, MOST_LOCK_TRIES))
		return 0;

	__u64 now = bpf_ktime_get_ns();
	bool is_first = waits.least_slept == ~0ULL;
	bool is_due = !waits.least_slept ||
		      (thread->stack_count && now - thread->unsent_since >= waits.least_slept);

	if (is_first) {
		start_counting(&thread->time, task, now);
		thread->stack_count = 0;
	}
	if (is_first || is_due || !thread->is_polled)
		poll_thread(thread, key, now);
	if (needs_polls(thread, key, now))
		start_polling(thread, key, now);
	if (is_due)
		list_waits(context->meta->seq, thread, task, now);
	unlock_thread(thread);
	return 0;
}
