/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The BPF programs that time the targets' waits. */
#pragma once

#include "capture/hooks.h"
#include "wait_record.h"

struct wait_hooks;

/* They follow the targets of `hooks`, and time nothing yet. */
[[nodiscard]] struct error *wait_hooks_create(const struct hooks *hooks, uint64_t exact_from,
					      struct wait_hooks **waits);
void wait_hooks_destroy(struct wait_hooks *waits);

/* Has a CPU's waits sent to a BPF_OUTPUT event. */
[[nodiscard]] struct error *wait_hooks_connect(struct wait_hooks *waits, int cpu, int event_fd);

/* Waits count from now on, also those of these processes that have begun already. */
void wait_hooks_enable(struct wait_hooks *waits, const struct pids *running);
void wait_hooks_disable(struct wait_hooks *waits);

/*
 * Call it before hooks_detach(). The two share a tracepoint, and if its first program goes first,
 * the kernel waits out an RCU grace period.
 */
void wait_hooks_ignore_new_tasks(struct wait_hooks *waits);

/*
 * Returns a descriptor to read a struct sleeper_record from for each thread that has waited at
 * least so long, or -1. Their waits start afresh.
 */
int wait_hooks_list_sleepers(struct wait_hooks *waits, uint64_t least);

/* How often a thread was missed, for want of memory or because the kernel skipped a hook. */
uint64_t wait_hooks_count_lost(const struct wait_hooks *waits);

/* Whether a thread's user stack is still as it was when it was listed. */
bool wait_hooks_is_unmoved(const struct wait_hooks *waits, const struct sleeper_record *sleeper);
