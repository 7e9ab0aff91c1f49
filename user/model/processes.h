/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The processes as of the last event, and which of their binaries the samples need. */
#pragma once

#include "base/hash.h"

#include "model/address_space.h"
#include "model/sample.h"

struct thread {
	UT_hash_handle hh;
	uint32_t tid;
	char comm[16];
};

struct process {
	UT_hash_handle hh;
	uint32_t pid;
	struct thread *threads;
	struct address_space space;
	bool complete;	     /* its earlier mappings are known too */
	bool sampled;	     /* since its fork or exec; so its binaries are kept as they come */
	uint64_t program;    /* where its first mapping starts, for those who note that; or 0 */
	uint64_t known_at;   /* a time at which its pid was surely its own, or NEVER */
	size_t live_regions; /* as last counted */
	bool awaits_program; /* it has called exec, and mapped nothing yet */
	bool lost_events;    /* the exec ended its sampling */

	/* Since `lost_since`, events of its own may be missing, and nothing is known of its memory.
	 */
	bool is_distrusted;
	struct address_space before_loss;
	uint64_t lost_since, resynced;

	/* A ring of the processes that have one address space, or may have. */
	struct process *next_sharer, *previous_sharer;
	bool may_only_share, only_forked;
	uint64_t seen_alive; /* with that address space */
};

#define FOR_EACH_SHARER(other, process)                                                            \
	for (struct process *other = (process)->next_sharer; other != (process);                   \
	     other = other->next_sharer)

/* A zeroed one is ready. */
struct processes {
	struct process *table;
	uint64_t insertions; /* of regions, in all */
	bool some_overgrown;
};

void processes_free(struct processes *processes);

struct process *processes_find(const struct processes *processes, uint32_t pid);
struct process *processes_get(struct processes *processes, uint32_t pid);
void processes_remove(struct processes *processes, struct process *process);

struct thread *process_find_thread(const struct process *process, uint32_t tid);
void process_remove_thread(struct process *process, struct thread *thread);

/* Puts a process that has no sharers among those of another, or takes it out. */
void process_join(struct process *process, struct process *other);
void process_leave_sharers(struct process *process);

/* Applies a fork, exec, rename or exit. */
void processes_apply(struct processes *processes, const struct task_event *event);

void processes_insert(struct processes *processes, struct process *process,
		      const struct region *region);

/* Whether it has so many more regions than were last counted that most may be unmapped. */
bool process_is_overgrown(const struct process *process);

/* Has its binaries kept, now and as they come, until it calls exec. */
void process_note_sampled(struct process *process);

/* Does that for a sample's process, and returns it, or NULL. The kernel counts as another. */
struct process *processes_take_sample(struct processes *processes, const struct sample *sample);
