/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What BPF says of the time that a thread spent off the CPU. */
#pragma once

#include <linux/types.h>

#define WAIT_FRAMES 64
#define WAIT_REGISTERS 34 /* the start of the kernel's struct pt_regs */
#define POLLED_THREAD_SIZE 4000

struct wait_record {
	__u64 time;
	__u64 length, runnable; /* the second is the part in which it waited only for a CPU */
	__u32 frame_count, has_lost_user_stack;
	__u64 frames[WAIT_FRAMES]; /* in the kernel */
};

/* A thread that is still waiting. */
struct sleeper_record {
	__u64 task;
	__u32 pid, tid;
	__u64 moves; /* a count that changes before its user stack does */
	__u64 registers[WAIT_REGISTERS];
	struct wait_record wait;
};

struct wait_state {
	__u64 exact_from;  /* waits of this length are never sampled */
	__u64 least_slept; /* for the iterator */
	__u64 enabled_at;  /* or 0 */
	__u64 missed;	   /* times that there was no memory for a thread */
	__u64 interval;	   /* between two polls of a thread */
};
