/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which samples of a recording make a profile, and how much is found out about them. */
#pragma once

#include "base/proc.h"
#include "base/words.h"
#include "elf/names.h"

enum time_kind {
	TIME_OF_RECORDING, /* wall-clock time if it has waits, or else CPU time */
	TIME_CPU,
	TIME_WAITING,
	TIME_WALL,
};

/* A zeroed one takes all samples of the first event. */
struct selection {
	const char *event;
	enum time_kind time;
	struct pids pids, tids; /* sorted */
	struct words comms;	/* shell patterns */
	struct words excluded;	/* the same, for functions */
	uint64_t from, to;	/* since the first sample; `to` is 0 for the end */
	bool no_idle;

	const char *store;
	enum detail detail;
	bool keeps_pids, keeps_tids;
};

static inline void selection_free(struct selection *selection)
{
	pids_free(&selection->pids);
	pids_free(&selection->tids);
	words_free(&selection->comms);
	words_free(&selection->excluded);
}
