/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Stands between a live source and the tracker, and makes up for what events do not say: that some
 * were lost, that a mapping is several processes', or that an exec has ended a process's sampling.
 * Where it cannot know what is at an address, that address gets no name.
 */
#pragma once

#include "base/proc.h"
#include "capture/loss.h"
#include "track/tracker.h"

#define MAX_UNSAMPLED_NAMES 8

/* The programs at whose exec the kernel took the events away. */
struct unsampled {
	uint64_t count;
	char names[MAX_UNSAMPLED_NAMES][16]; /* the first that differ */
};

/* Set the first five members; the rest starts zeroed. */
struct reconciler {
	struct tracker *tracker;
	bool events_follow_tasks; /* the events are on tasks, not on CPUs */
	const struct pids *only;  /* if children are not followed: the targets, sorted */
	uint64_t started;	  /* before that, a task may have come and gone with no events */
	bool processes_move_in;	  /* as into a cgroup */
	struct loss loss;	  /* that of the current drain */
	bool loss_has_begun;
	uint64_t last_loss;
	struct unannounced *unannounced;
	uint64_t ignored; /* mappings that came while their process was losing others */
	struct unsampled unsampled;
};

/* Starts a drain. It takes over the loss, whose `since` must not be before anything written. */
void reconciler_begin(struct reconciler *reconciler, struct loss loss);

/* A struct task_sink's function. */
void reconciler_take(void *reconciler, const struct task_event *event);

/* Returns the sample's process as it was then, or NULL. */
const struct process *reconciler_take_sample(struct reconciler *reconciler,
					     const struct sample *sample);

void reconciler_end(struct reconciler *reconciler);

/* Reads the processes that were sampled unannounced: they moved in, or their fork was lost. */
void reconciler_adopt(struct reconciler *reconciler, bool has_proc);
