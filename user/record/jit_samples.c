// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/jit_samples.h"

#include "base/clock.h"

static struct jit_address *remove_process(struct jit_samples *samples, struct sampled_jit *process)
{
	struct jit_address *addresses = process->addresses;

	HASH_DEL(samples->processes, process);
	samples->count -= process->count;
	interner_free(&process->keys);
	free(process);
	return addresses;
}

void jit_samples_free(struct jit_samples *samples)
{
	while (samples->processes)
		free(remove_process(samples, samples->processes));
}

void jit_samples_put(struct jit_samples *samples, uint32_t pid, const struct jit_address *address)
{
	const uint64_t key[] = { address->address, address->mapped };
	LOCKED(&samples->mutex);
	struct sampled_jit *process;

	HASH_FIND(hh, samples->processes, &pid, sizeof(pid), process);
	if (!process) {
		process = NEW(struct sampled_jit);
		process->pid = pid;
		process->oldest = NEVER;
		HASH_ADD(hh, samples->processes, pid, sizeof(pid), process);
	}
	process->oldest = MIN(process->oldest, address->first);

	uint32_t number = intern(&process->keys, key, sizeof(key));

	if (number == process->count) {
		*APPEND(process->addresses, process->count) = *address;
		samples->count++;
		return;
	}

	struct jit_address *known = &process->addresses[number];

	known->first = MIN(known->first, address->first);
	known->last = MAX(known->last, address->last);
	known->leaves += address->leaves;
}

void jit_samples_add(struct jit_samples *samples, const struct sample *sample,
		     const struct address_space *space, struct words_view frames)
{
	const struct region *region = nullptr;
	bool is_generated = false;

	for (size_t i = 0; i < frames.count; i++) {
		uint64_t address = frames.values[i];

		if (!region || address < region->mapping.start || address >= region->mapping.end) {
			region = address_space_find(space, address, address + 1);
			is_generated = region && is_generated_code(&region->mapping);
		}
		if (is_generated)
			jit_samples_put(samples, sample->pid,
					&(struct jit_address){ address, region->time, sample->time,
							       sample->time,
							       !i && !sample->in_kernel });
	}
}

static int by_address(const void *left, const void *right)
{
	const struct jit_address *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

struct jit_address *jit_samples_take(struct jit_samples *samples, uint32_t pid, size_t *count)
{
	LOCKED(&samples->mutex);
	struct sampled_jit *process;

	HASH_FIND(hh, samples->processes, &pid, sizeof(pid), process);
	if (!process)
		return nullptr;
	*count = process->count;
	qsort(process->addresses, *count, sizeof(*process->addresses), by_address);
	return remove_process(samples, process);
}

uint64_t jit_samples_survey(struct jit_samples *samples, struct pids *pids)
{
	LOCKED(&samples->mutex);
	uint64_t oldest = NEVER;

	for (const struct sampled_jit *process = samples->processes; process;
	     process = process->hh.next) {
		pids_add(pids, (pid_t)process->pid);
		oldest = MIN(oldest, process->oldest);
	}
	return oldest;
}
