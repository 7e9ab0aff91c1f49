/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a part of the samples fell, so that the summary can say what will have no names. */
#pragma once

#include "base/intern.h"
#include "model/processes.h"

/* A zeroed one is empty. */
struct hot_code {
	uint64_t seen, looked_at;
	struct interner paths; /* of binaries */
	uint64_t *samples;     /* for each of those; grown by APPEND */
	size_t count;
};

void hot_code_free(struct hot_code *hot);
void hot_code_count(struct hot_code *hot, const struct process *process,
		    const struct sample *sample);
