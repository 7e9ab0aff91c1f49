/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ring to the loader. */
#pragma once

#include "target.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_SIZE);
} ring SEC(".maps");

static __always_inline void count_loss(__u32 pid)
{
	__u64 *word = target_word(PID_LIMIT + pid);

	if (!state.lost_since)
		state.lost_since = bpf_ktime_get_ns();
	if (word)
		__sync_fetch_and_or(word, 1ULL << (pid % 64));
	__sync_fetch_and_add(&state.lost, 1);
}

static __always_inline void fill_head(struct ring_head *head, struct task_struct *task, __u32 kind)
{
	head->time = bpf_ktime_get_ns();
	head->pid = process_number(task);
	head->tid = thread_number(task);
	head->kind = kind;
	head->flags = 0;
}

/*
 * The loader looks at the ring on a timer. It is woken early when the ring passes each 16th of its
 * size, so that little is left for the end, and once for each sleep by a record that needs it while
 * the process still lives.
 */
static __always_inline void emit(void *record, __u64 size, bool urgent)
{
	const __u64 step = RING_SIZE / 16, framing = 16;
	__u64 backlog = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
	bool wake = backlog / step != (backlog + size + framing) / step;

	if (urgent && state.asleep) {
		state.asleep = 0;
		wake = true;
	}
	if (bpf_ringbuf_output(&ring, record, size, wake ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		count_loss(((struct ring_head *)record)->pid);
}
