/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of a recording, and how they are started. */
#pragma once

#include "capture/sampler.h"
#include "capture/source.h"
#include "perfdata/features.h"
#include "record/control.h"
#include "record/hot_code.h"
#include "record/jit.h"
#include "record/readers.h"
#include "record/ring_sizes.h"
#include "record/runtimes.h"
#include "record/settings.h"
#include "record/waits.h"
#include "target/child.h"
#include "track/reconciler.h"

enum ending {
	STILL_RUNNING,
	ENDED_BY_COMMAND,
	ENDED_BY_TARGETS,
	ENDED_BY_SIGNAL,
	ENDED_BY_CONTROL,
	ENDED_BY_SIZE,
	ENDED_BY_DURATION,
	ENDED_BY_WRITE_ERROR,
};

struct recording {
	struct record_settings *settings;
	int signal_fd, epoll_fd, summary_fd;
	struct child child;
	struct target target;
	struct control control;
	struct thread_plan plan;
	char *cache;		   /* where readers will look */
	char *stores[STORE_ROLES]; /* those that are filled */
	struct resolver *resolver;
	struct source *source;
	struct sampler *sampler;
	struct codec codec;
	struct features features; /* until there is a writer */
	struct writer *writer;
	struct stack_context stacks;
	struct rule_client *rule_client; /* these two only if stacks are unwound */
	struct deferred *deferred;
	struct readers *readers;
	struct waits waits; /* only with --off-cpu */
	struct jit jit;
	struct litter litter;
	struct hot_code hot_code;
	struct tracker tracker;
	struct reconciler reconciler;
	bool filtered; /* the events are CPU-wide, and BPF picks the targets' samples */
	bool has_proc;
	struct ring_sizes rings;

	enum ending ending;
	struct signal ending_signal;
	struct last_wait last_wait;
	bool output_abandoned;
	uint64_t launched, started, stopped, finished;

	/* What the summary needs of the parts that have been closed. */
	enum source_kind source_kind;
	char *why_no_bpf;
	bool kernel_hidden;
	struct agent_report agent;
};

struct recording recording_new(struct record_settings *settings);
void recording_free(struct recording *recording);

/* Forks the command and the agent, and opens the source and the events. Nothing runs yet. */
[[nodiscard]] struct error *recording_open_events(struct recording *recording);

/* The same, and then opens the output, describes the targets and lets the command run. */
[[nodiscard]] struct error *recording_start(struct recording *recording);

/* Switches one event, or ALL_EVENTS. */
void recording_enable(struct recording *recording, size_t event, bool enable);

uint64_t recording_samples(const struct recording *recording);
