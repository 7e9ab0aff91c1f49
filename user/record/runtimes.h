/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What bidrec knows of the runtimes that generate code. */
#pragma once

#include "base/proc.h"
#include "base/words.h"
#include "model/task_event.h"

/* The files that --jit makes them write. A zeroed one has asked for none. */
struct litter {
	bool is_caused, keeps_maps;
	uint32_t last_pid;
	uint64_t since;	      /* a time of day */
	struct words folders; /* that they may be in */
	struct pids pids;     /* of the processes that generated code */
};

/* Adds to this process's environment, for the command to inherit. */
void runtimes_ask_for_names(struct litter *litter);

void litter_note(struct litter *litter, const struct task_event *event);

/* Frees it. A map stays while its process lives, or if `keeps_maps`. */
void litter_remove(struct litter *litter, bool keeps_maps);

/* The runtime's name and how to get names from it, by the name of its program. Newly allocated. */
char *runtime_remedy(const char *program, bool is_running);
