// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/hot_code.h"

#define SAMPLES_PER_LOOK 32
#define FIRST_SAMPLES 256 /* which are all looked at */
#define MAX_PLACES 1000

void hot_code_free(struct hot_code *hot)
{
	interner_free(&hot->paths);
	free(hot->samples);
}

void hot_code_count(struct hot_code *hot, const struct process *process,
		    const struct sample *sample)
{
	uint64_t stands_for = ++hot->seen <= FIRST_SAMPLES ? 1 : SAMPLES_PER_LOOK;

	if (hot->seen % stands_for)
		return;

	const struct region *region =
		process ? address_space_find(&process->space, sample->address, sample->address + 1)
			: nullptr;

	hot->looked_at += stands_for;
	if (!region || !region->binary || hot->count == MAX_PLACES)
		return;

	uint32_t number = intern_text(&hot->paths, region->mapping.path);

	if (number == hot->count)
		*APPEND(hot->samples, hot->count) = 0;
	hot->samples[number] += stands_for;
}
