// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/locations.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "model/id.h"

#define QUIET_TIME (500 * MILLISECOND)
#define MAX_THREADS 4

/* Binaries are read side by side, and added to the profile in turn, so that it is always the same.
 */
struct work {
	struct modules *modules;
	struct naming naming;
	struct location **sorted;
	uint64_t began;
	pthread_mutex_t mutex;
	pthread_cond_t progressed;
	size_t started, finished; /* of the sorted locations */
};

/* The locations of one binary. */
struct batch {
	struct work *work;
	struct profile *profile;
	struct location **locations;
	struct source_place *places;
	size_t count;
	struct interner mangled;
	struct words demangled; /* for each of those */
};

static const char *readable(struct batch *batch, const char *name)
{
	uint32_t number = intern(&batch->mangled, &name, sizeof(name));

	if (number == batch->demangled.count) {
		AUTO_FREE char *text = demangle(name);

		words_add(&batch->demangled, text);
	}
	return batch->demangled.values[number];
}

/* Code with no name is called after its binary. */
static void add_places(struct batch *batch)
{
	struct profile *profile = batch->profile;
	const char *label =
		profile_text(profile, profile->binaries[batch->locations[0]->binary].label);
	AUTO_FREE char *unknown = *label == '[' ? format("%s", label) : format("[%s]", label);

	for (size_t i = 0; i < batch->count; i++) {
		const struct source_place *place = &batch->places[i];

		batch->locations[i]->is_named = place->count && place->frames->function;
		for (const struct source_frame *frame = place->frames;
		     frame && frame < place->frames + place->count; frame++)
			profile_add_frame(profile, batch->locations[i],
					  frame->function ? readable(batch, frame->function)
							  : unknown,
					  frame->file, frame->line);
		if (!place->count)
			profile_add_frame(profile, batch->locations[i], unknown, nullptr, 0);
		free(place->frames);
	}
}

static void take_places(void *context)
{
	struct batch *batch = context;
	struct work *work = batch->work;
	LOCKED(&work->mutex);

	while (work->sorted + work->finished != batch->locations)
		pthread_cond_wait(&work->progressed, &work->mutex);
	add_places(batch);
	work->finished += batch->count;
	pthread_cond_broadcast(&work->progressed);
}

static struct batch next_batch(struct work *work)
{
	LOCKED(&work->mutex);
	struct profile *profile = work->modules->profile;
	struct batch batch = { work, profile, work->sorted + work->started };

	for (; work->started < profile->location_count &&
	       work->sorted[work->started]->binary == batch.locations[0]->binary;
	     work->started++)
		batch.count++;
	if (batch.count && (clock_now() > work->began + QUIET_TIME || getenv("DEBUGINFOD_URLS"))) {
		AUTO_FREE char *status = format(
			"bidrec: naming %s",
			profile_text(profile, profile->binaries[batch.locations[0]->binary].label));

		log_status(status);
	}
	return batch;
}

static void *name_batches(void *context)
{
	struct work *work = context;

	for (struct batch batch; (batch = next_batch(work)).count;) {
		struct numbered_module *module = work->modules->all[batch.locations[0]->binary];

		batch.places = NEW_ARRAY(struct source_place, batch.count);
		for (size_t i = 0; i < batch.count; i++)
			batch.places[i].address = batch.locations[i]->offset;
		module->lack = naming_find(&work->naming, &module->module, batch.places,
					   batch.count, take_places, &batch);
		free(batch.places);
		interner_free(&batch.mangled);
		words_free(&batch.demangled);
	}
	return nullptr;
}

/* Of those that were sampled and would have one label, each gets a longer one. */
static void label_binaries(struct profile *profile, const bool *is_used, int level)
{
	AUTO_FREE uint32_t *users = NEW_ARRAY(uint32_t, profile->texts.count);

	for (size_t i = 0; level && i < profile->binary_count; i++)
		users[profile->binaries[i].label] += is_used[i];
	for (size_t i = 0; i < profile->binary_count; i++) {
		struct profile_binary *binary = &profile->binaries[i];
		const char *path = profile_text(profile, binary->path);

		if (level && (users[binary->label] < 2 || *path != '/' || binary->kind == CODE_JIT))
			continue;

		AUTO_FREE char *label =
			level == 2 ? format("%s (%.8s)", path, id_text(&binary->id).text)
				   : format("%s", level ? path : basename(path));

		binary->has_namesake = level;
		binary->label =
			intern_text(&profile->texts, binary->kind == CODE_JIT ? "[jit]" : label);
	}
}

static int by_binary(const void *left, const void *right)
{
	const struct location *const *a = left, *const *b = right;

	return COMPARE((*a)->binary, (*b)->binary) ?: COMPARE((*a)->offset, (*b)->offset);
}

void name_locations(struct modules *modules, struct finder *finder, enum detail detail)
{
	struct profile *profile = modules->profile;
	AUTO_FREE struct location **sorted = NEW_ARRAY(struct location *, profile->location_count);
	AUTO_FREE bool *is_used = NEW_ARRAY(bool, profile->binary_count);
	struct work work = { modules,
			     { finder, detail,
			       modules->kernel ? &modules->kernel->module : nullptr },
			     sorted,
			     clock_now() };
	pthread_t helpers[MAX_THREADS - 1];
	int started = 0;

	for (size_t i = 0; i < profile->location_count; i++)
		is_used[(sorted[i] = &profile->locations[i])->binary] = true;
	for (int level = 0; level < 3; level++)
		label_binaries(profile, is_used, level);
	qsort(sorted, profile->location_count, sizeof(struct location *), by_binary);
	while (started < MAX_THREADS - 1 &&
	       !pthread_create(&helpers[started], nullptr, name_batches, &work))
		started++;
	name_batches(&work);
	while (started)
		pthread_join(helpers[--started], nullptr);
	naming_free(&work.naming);
	log_status("");
}
