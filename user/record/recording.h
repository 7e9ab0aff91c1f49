/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One recording, from its start to its summary. */
#pragma once

#include "record/child.h"
#include "record/control.h"
#include "record/crew.h"
#include "record/intake.h"
#include "record/source.h"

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
	struct crew_plan plan;
	char *cache;		   /* where readers will look */
	char *stores[STORE_ROLES]; /* those that are filled */
	struct resolver *resolver;
	struct source *source;
	struct sampler *sampler;
	struct writer *writer;
	struct crew *crew;
	struct tracker tracker;
	struct intake intake;
	bool filtered; /* the events are CPU-wide, and BPF picks the targets' samples */
	bool has_proc;
	size_t sample_ring_size, sideband_ring_size;

	enum ending ending;
	struct signal ending_signal;
	struct patience patience;
	bool output_abandoned;
	uint64_t launched, started, stopped, finished;

	/* What the summary needs of the parts that have been closed. */
	enum source_kind source_kind;
	char *why_no_bpf;
	bool kernel_hidden;
	struct build_id kernel_id;
	struct agent_report agent;
};

/* Opens all that a recording of a command would, and gives its source. The command never runs. */
MUST_CHECK struct error *record_rehearse(struct record_settings *settings,
					 enum source_kind *source);

/* Records as `settings` say, and gives the exit status, or the negative of a signal to die of. */
MUST_CHECK struct error *record(struct record_settings *settings, int *status);

/* Drains the rings until something ends the recording, and then for the last time. */
void recording_run(struct recording *recording);

uint64_t recording_samples(const struct recording *recording);
