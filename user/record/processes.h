/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The live targets, and which of their binaries the samples need. */
#pragma once

#include "record/space.h"

struct thread {
	UT_hash_handle hh;
	uint32_t tid;
	char comm[16];
};

struct process {
	UT_hash_handle hh;
	uint32_t pid;
	struct thread *threads;
	struct space *space;
	uint64_t image_time; /* of its fork or last exec */
	bool complete;	     /* its earlier mappings are known too */
	bool sampled;	     /* since image_time; so its binaries are kept as they come */
	struct binary *jit_map;
};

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
};

void processes_free(struct processes *processes);

struct process *processes_find(const struct processes *processes, uint32_t pid);
struct process *processes_get(struct processes *processes, uint32_t pid);
void processes_remove(struct processes *processes, struct process *process, uint64_t time);

struct thread *process_find_thread(const struct process *process, uint32_t tid);
void process_remove_thread(struct process *process, struct thread *thread);

/* Applies a fork, exec, rename or exit. */
void processes_apply(struct processes *processes, const struct task_event *event);

void processes_insert(struct processes *processes, struct process *process,
		      const struct region *region);

/* Has the binaries stored that these samples can need. Sorts the sightings, and merges them. */
void processes_sighted(struct processes *processes, struct sighting *sightings, size_t *count);

/* Whether a process ended in the last moments, which explains a sample that is not otherwise. */
bool processes_just_ended(const struct processes *processes, uint32_t pid);

/* Drops what no sample still to come can need. */
void processes_tidy(struct processes *processes);
