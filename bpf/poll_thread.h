/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The waits that polls have seen of a thread since it last left user space, by kernel stack. */
#pragma once

#define HAVE_TYPED_LOADS
#include "wait_time.h"

/* The last is for the time of all further ones, and has no frames. */
#define STACKS 5
#define MOST_LOCK_TRIES (1 << 23)

struct thread;

extern struct task_struct *bpf_task_from_pid(int pid) __ksym;
extern void bpf_task_release(struct task_struct *task) __ksym;
extern void bpf_preempt_disable(void) __ksym;
extern void bpf_preempt_enable(void) __ksym;
extern int bpf_modify_return_test_tp(int nonce) __ksym;
extern int
bpf_task_work_schedule_resume(struct task_struct *task, struct bpf_task_work *work, void *map,
			      int (*callback)(void *map, __u64 *key, struct thread *thread)) __ksym;

struct thread {
	__u64 moves; /* as in a sleeper_record; the loader reads it, as the first member */
	struct bpf_task_work work;
	__u64 lock, asking_cpu;
	bool has_work, is_polled;
	struct wait_time time;

	__u64 place; /* of the waits, in user space */
	__u64 unsent_since;
	__u32 stack_count, current;
	__u64 hashes[STACKS];
	struct wait_record waits[STACKS], seen;
};

_Static_assert(sizeof(struct thread) <= POLLED_THREAD_SIZE, "the loader's copy is too small");

/* By the address of the task. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1); /* the loader sets it */
	__type(key, __u64);
	__type(value, struct thread);
} threads SEC(".maps");

char zeros[sizeof(struct thread)];

static __always_inline struct thread *find_thread(__u64 key)
{
	return bpf_map_lookup_elem(&threads, &key);
}

static __always_inline struct thread *add_thread(struct task_struct *task)
{
	__u64 key = address_of(task);
	bool is_new = !bpf_map_update_elem(&threads, &key, zeros, BPF_NOEXIST);
	struct thread *thread = find_thread(key);

	if (thread && is_new)
		start_counting(&thread->time, task, bpf_ktime_get_ns());
	if (!thread)
		__sync_fetch_and_add(&waits.missed, 1);
	return thread;
}

struct lock_attempt {
	struct thread *thread;
	__u64 is_busy;
};

static long try_lock(__u64 index, struct lock_attempt *attempt)
{
	attempt->is_busy = __sync_lock_test_and_set(&attempt->thread->lock, 1);
	return loop_while((long)attempt->is_busy);
}

/* The timer may have interrupted the holder, and so must try only once. */
static __always_inline bool lock_thread(struct thread *thread, __u32 tries)
{
	struct lock_attempt attempt = { thread };

	bpf_preempt_disable();
	if (!try_lock(0, &attempt))
		bpf_loop(tries - 1, try_lock, &attempt, 0);
	if (!attempt.is_busy)
		return true;
	bpf_preempt_enable();
	return false;
}

static __always_inline void unlock_thread(struct thread *thread)
{
	__sync_lock_test_and_set(&thread->lock, 0);
	bpf_preempt_enable();
}

static __always_inline struct wait_record *wait_at(struct thread *thread, __u64 index)
{
	asm volatile("" : "+r"(index));
	return &thread->waits[index < STACKS ? index : STACKS - 1];
}

static __always_inline struct wait_record *current_wait(struct thread *thread)
{
	return wait_at(thread, thread->current);
}

/*
 * The user stack is not that of the waits if they were within an exec or a signal's return, or if
 * the thread woke before its work was queued. Restarting a call takes the instruction pointer back
 * a little.
 */
static __noinline void check_place(struct thread *thread, struct task_struct *task)
{
	__u64 place = task->mm ? user_place(task) : 0;

	if (place && thread->place - place <= LONGEST_CALL_INSTRUCTION)
		return;
	thread->place = place;
	for (__u32 i = 0; i < STACKS; i++) {
		thread->waits[i].has_lost_user_stack = true;
		thread->hashes[i] = 0;
	}
}

__noinline __u64 hash_frames(const struct wait_record *wait)
{
	__u64 hash = 1;

	for (__u32 i = 0; wait && i < WAIT_FRAMES && i < wait->frame_count; i++)
		hash = (hash ^ wait->frames[i]) * 0x9e3779b97f4a7c15;
	return hash | 1;
}

static __always_inline void choose_stack(struct thread *thread, struct wait_record *seen)
{
	__u64 hash = hash_frames(seen);

	for (__u32 i = 0; i < STACKS && i < thread->stack_count; i++) {
		thread->current = i;
		if (thread->hashes[i] == hash || i == STACKS - 1)
			return;
	}
	thread->current = thread->stack_count++;
	if (thread->current == STACKS - 1)
		seen->frame_count = 0;
	bpf_probe_read_kernel(current_wait(thread), sizeof(*seen), seen);
	for (__u32 i = 0; i < STACKS; i++) {
		if (i == thread->current)
			thread->hashes[i] = hash;
	}
}

/* A sleepable program may not take a stack in a timer, so it raises a tracepoint for this one. */
SEC("raw_tp/bpf_trigger_tp")
int BPF_PROG(take_stack, int pid)
{
	struct task_struct *task = pid ? bpf_task_from_pid(pid) : NULL;

	if (!task)
		return 0;

	struct thread *thread = find_thread(address_of(task));

	if (thread && thread->asking_cpu == bpf_get_smp_processor_id() + 1) {
		thread->seen.frame_count = count_frames(bpf_get_task_stack(
			task, thread->seen.frames, sizeof(thread->seen.frames), 0));
		thread->asking_cpu = 0;
	}
	bpf_task_release(task);
	return 0;
}

static __always_inline bool still_waits(struct task_struct *task, __u64 switches)
{
	asm volatile("" ::: "memory");
	return !is_on_cpu(task) && count_switches(task) == switches;
}

static int run_work(void *map, __u64 *key, struct thread *thread);

/*
 * A thread on another CPU may wake meanwhile. Its work is queued first, which takes about as long
 * as its way back to user space; so then only the kernel's frames are missed.
 */
static __noinline void take_wait(struct thread *thread, struct task_struct *task, __u64 switches,
				 __u64 now)
{
	begin_wait(&thread->time, task, switches, now);
	check_place(thread, task);

	bool is_waiting = still_waits(task, switches);

	if (is_waiting && !bpf_task_work_schedule_resume(task, &thread->work, &threads, run_work))
		thread->has_work = true;
	if (!is_waiting || !thread->has_work) {
		thread->time.wait.began_after = 0;
		return;
	}
	thread->asking_cpu = bpf_get_smp_processor_id() + 1;
	bpf_modify_return_test_tp(task->pid);
	if (__sync_lock_test_and_set(&thread->asking_cpu, 0) || !still_waits(task, switches))
		thread->seen.frame_count = 0;
	if (!thread->stack_count)
		thread->unsent_since = now;
	choose_stack(thread, &thread->seen);
}

static __noinline void finish_wait(struct thread *thread, struct task_struct *task, __u64 now)
{
	if (thread->time.wait.began_after)
		end_wait(&thread->time, task, now, current_wait(thread));
}
