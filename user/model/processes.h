/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The live targets, and which of their binaries the samples need. */
#pragma once

#include "model/address_space.h"

struct thread {
	UT_hash_handle hh;
	uint32_t tid;
	char comm[16];
};

struct process {
	UT_hash_handle hh;
	uint32_t pid;
	struct thread *threads;
	struct address_space *space;
	uint64_t image_time; /* of its fork or last exec */
	bool complete;	     /* its earlier mappings are known too */
	bool sampled;	     /* since image_time; so its binaries are kept as they come */
	struct binary *jit_map;
	uint64_t known_at;   /* a time at which its pid was surely its own */
	size_t live_regions; /* as last counted */
	bool awaits_program; /* it has called exec, and mapped nothing yet */
	bool lost_events;    /* the exec ended its sampling */

	/* Since `lost_since`, events of its own may be missing, and nothing is known of its memory.
	 */
	struct address_space *before_loss; /* NULL if that is not so */
	uint64_t lost_since, resynced;

	/* A ring of the processes that have one address space, or may have. */
	struct process *next_sharer, *previous_sharer;
	bool may_only_share, only_forked;
	uint64_t seen_alive; /* with that address space */
};

#define FOR_EACH_SHARER(other, process)                                                            \
	for (struct process *other = (process)->next_sharer; other != (process);                   \
	     other = other->next_sharer)

/* Samples of one process, or with KERNEL_PID, in the kernel. */
struct sighting {
	uint32_t pid;
	uint64_t first, last;
};

/* A zeroed one, with `resolver` set if ids are recorded, is ready. */
struct processes {
	struct resolver *resolver;
	struct process *table;
	struct retired *retired;
	bool some_overgrown;
};

void processes_free(struct processes *processes);

struct process *processes_find(const struct processes *processes, uint32_t pid);
struct process *processes_get(struct processes *processes, uint32_t pid);
void processes_remove(struct processes *processes, struct process *process, uint64_t time);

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

/* Forgets the regions that do not pass a test. */
void processes_filter(struct processes *processes, struct process *process, uint64_t time,
		      bool (*keeps)(void *context, const struct region *), void *context);

/* Has the binaries stored that these samples can need. Sorts the sightings, and merges them. */
void processes_sighted(struct processes *processes, struct sighting *sightings, size_t *count);

/* Whether a process ended in the last moments, which explains a sample that is not otherwise. */
bool processes_just_ended(const struct processes *processes, uint32_t pid);

/* Drops what no sample still to come can need. */
void processes_tidy(struct processes *processes);
