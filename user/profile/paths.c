// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/paths.h"

#include "base/buffer.h"

void paths_free(struct paths *paths)
{
	interner_free(&paths->labels);
	interner_free(&paths->runs);
	free(paths->all);
}

size_t matching_length(const char *name)
{
	static const char *const suffixes[] = { ".isra.", ".constprop.", ".part.",   ".cold.",
						".llvm.", ".lto_priv.",	 ".__uniq.", "@@" };
	size_t length = strlen(name) - (text_ends_with(name, ".cold") ? strlen(".cold") : 0);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *found = strstr(name, suffixes[i]);

		if (found)
			length = MIN(length, (size_t)(found - name));
	}
	return length;
}

static uint32_t label(struct paths *paths, enum frame_kind kind, const char *name, size_t length)
{
	AUTO_BUFFER struct buffer key = {};

	buffer_add(&key, &(uint8_t){ kind }, 1);
	buffer_add(&key, name, length);
	return intern(&paths->labels, key.data, key.size);
}

static uint32_t label_task(struct paths *paths, const struct profile *profile,
			   const struct stack *stack)
{
	const struct profile_binary *program =
		stack->program ? &profile->binaries[stack->program - 1] : nullptr;
	const char *comm = profile_text(profile, stack->comm);
	AUTO_FREE char *name =
		program && program->has_namesake
			? format("%s (%s)", comm, profile_text(profile, program->label))
			: format("%s", comm);

	return label(paths, FRAME_TASK, name, strlen(name));
}

static uint32_t *label_functions(struct paths *paths, const struct profile *profile, bool matches)
{
	uint32_t *labels = NEW_ARRAY(uint32_t, profile->functions.count);

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = profile_function(profile, i);
		const char *name = profile_text(profile, function->name);
		enum frame_kind kind = (enum frame_kind)profile->binaries[function->binary].kind;

		labels[i] = matches ? label(paths, FRAME_USER, name, matching_length(name))
				    : label(paths, kind, name, strlen(name));
	}
	return labels;
}

static struct path *find_path(struct paths *paths, const struct buffer *run)
{
	uint32_t number = intern(&paths->runs, run->data, run->size);

	if (number == paths->count)
		*APPEND(paths->all, paths->count) =
			(struct path){ (uint32_t *)interned(&paths->runs, number),
				       run->size / sizeof(uint32_t) };
	return &paths->all[number];
}

static void add_all(struct paths *paths, const struct profile *profile, bool is_side, bool is_base,
		    double scale)
{
	AUTO_FREE uint32_t *labels = label_functions(paths, profile, is_side);
	const uint32_t states[] = {
		0, label(paths, FRAME_BLOCKED, BLOCKED_NAME, strlen(BLOCKED_NAME)),
		label(paths, FRAME_RUNNABLE, RUNNABLE_NAME, strlen(RUNNABLE_NAME))
	};
	AUTO_FRAMES struct frame_list list = {};
	AUTO_BUFFER struct buffer run = {};

	for (size_t i = 0; i < profile->stacks.count; i++) {
		if (!profile_frames(profile, i, &list))
			continue;
		run.size = 0;
		if (!is_side)
			buffer_add_u32(&run, label_task(paths, profile, list.stack));
		while (list.count)
			buffer_add_u32(&run, labels[list.frames[--list.count]->function]);
		if (list.stack->state)
			buffer_add_u32(&run, states[list.stack->state]);

		struct path *path = find_path(paths, &run);
		double value = scale * profile->weights[i].value;

		*(is_base ? &path->base : &path->value) += value;
		path->waiting += list.stack->state && !is_base ? value : 0;
	}
}

void paths_add(struct paths *paths, const struct profile *profile)
{
	add_all(paths, profile, false, false, 1);
}

void paths_add_side(struct paths *paths, const struct profile *profile, bool is_base, double scale)
{
	add_all(paths, profile, true, is_base, scale);
}

static int compare_paths(const void *left, const void *right, void *paths)
{
	const struct path *a = left, *b = right;

	for (size_t i = 0; i < MIN(a->count, b->count); i++) {
		if (a->labels[i] != b->labels[i])
			return strcmp(paths_name(paths, a->labels[i]),
				      paths_name(paths, b->labels[i]))
				       ?: COMPARE(a->labels[i], b->labels[i]);
	}
	return COMPARE(a->count, b->count);
}

void paths_sort(struct paths *paths)
{
	if (paths->count)
		qsort_r(paths->all, paths->count, sizeof(*paths->all), compare_paths, paths);
}
