// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/hot_code.h"

#define SAMPLES_PER_LOOK 32
#define FIRST_SAMPLES 256 /* which are all looked at */
#define MAX_PLACES 1000

void hot_code_free(struct hot_code *hot)
{
	interner_free(&hot->paths);
	free(hot->places);
}

void hot_code_count(struct hot_code *hot, const struct process *process,
		    const struct sample *sample)
{
	uint64_t stands_for = ++hot->seen <= FIRST_SAMPLES ? 1 : SAMPLES_PER_LOOK;

	if (hot->seen % stands_for)
		return;

	const struct region *region =
		process ? address_space_find(&process->space, sample->address, sample->address + 1)
			: NULL;
	const struct thread *first = process_find_thread(process, sample->pid);

	hot->looked_at += stands_for;
	if (!region || hot->count == MAX_PLACES)
		return;

	bool is_generated = is_generated_code(&region->mapping) && !binary_is_elf(region->binary);
	uint32_t number = intern_text(&hot->paths, !is_generated ? region->mapping.path
						   : first	 ? first->comm
								 : "");

	if (number == hot->count)
		APPEND(hot->places, hot->count)->is_generated = is_generated;
	hot->places[number].samples += stands_for;
}
