/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Makes the samples of the event that `times_waits`: from what BPF sends, or without BPF from the
 * kernel's context switches. It is for the event loop alone.
 */
#pragma once

#include "capture/sampler.h"
#include "capture/wait_hooks.h"
#include "record/switches.h"
#include "target/target.h"

/* Set the first two members; the rest starts zeroed. */
struct waits {
	const struct target *target;
	struct wait_sink sink;

	struct wait_hooks *hooks; /* or NULL */
	char *why_no_hooks;
	struct switches switches;
	struct codec codec; /* of the samples as the kernel gives them */
	uint64_t register_mask, dump_size;
	bool is_enabled;
	int sleepers_fd; /* plus 1 */
	uint64_t next_sleepers;
};

/* Chooses between the two ways, and sets the last event up for that. `hooks` may be NULL. */
void waits_prepare(struct waits *waits, const struct hooks *hooks, uint64_t exact_from,
		   struct event_list *events);
[[nodiscard]] struct error *waits_connect(struct waits *waits, struct sampler *sampler,
					  const struct event_list *events);
void waits_free(struct waits *waits);

void waits_enable(struct waits *waits, bool enable);

/* `space` may be NULL. */
void waits_take_sample(struct waits *waits, const struct sample *sample,
		       const struct address_space *space);

/*
 * Call it after each drain. Now and then, or with `all` now, threads that are still waiting get a
 * sample for their time so far. Returns whether it should be called again soon.
 */
bool waits_advance(struct waits *waits, uint64_t drained, bool all);
