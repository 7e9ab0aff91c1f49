// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/profile.h"

#include <fnmatch.h>
#include <math.h>

struct profile profile_new(void)
{
	struct profile profile = {};

	intern_text(&profile.texts, "");
	return profile;
}

void profile_free(struct profile *profile)
{
	free(profile->event);
	words_free(&profile->notes);
	interner_free(&profile->texts);
	interner_free(&profile->functions);
	interner_free(&profile->stacks);
	free(profile->weights);
	free(profile->binaries);
	free(profile->locations);
	free(profile->frames);
	*profile = (struct profile){};
}

uint32_t profile_add_text(struct profile *profile, const char *raw)
{
	AUTO_FREE char *safe = text_escape(raw ?: "");

	return intern_text(&profile->texts, safe);
}

void profile_add_frame(struct profile *profile, struct location *location, const char *function,
		       const char *file, uint32_t line)
{
	const struct function key = { profile_add_text(profile, function), location->binary,
				      location->frame_count > 0 };
	const struct named_frame frame = { intern(&profile->functions, &key, sizeof(key)),
					   file ? profile_add_text(profile, file) : 0, line };

	if (!location->frame_count++)
		location->first_frame = profile->frame_count;
	*APPEND(profile->frames, profile->frame_count) = frame;
}

void profile_add_stack(struct profile *profile, const struct stack *stack, size_t depth,
		       struct weight weight)
{
	uint32_t number =
		intern(&profile->stacks, stack, sizeof(*stack) + depth * sizeof(uint32_t));

	if (number == profile->weight_count)
		APPEND(profile->weights, profile->weight_count)->value = 0;
	weight_add(&profile->weights[number], weight);
	weight_add(&profile->total, weight);
}

void profile_assume_period(struct profile *profile, double period)
{
	profile->assumed_period = period;
	profile->total = (struct weight){};
	for (size_t i = 0; i < profile->weight_count && period > 0; i++) {
		double value = profile->weights[i].value;

		profile->weights[i] = (struct weight){ value / period, value, value * period };
		weight_add(&profile->total, profile->weights[i]);
	}
}

void frame_list_free(struct frame_list *list)
{
	free(list->frames);
}

bool profile_frames(const struct profile *profile, size_t stack, struct frame_list *list)
{
	size_t depth;

	list->stack = profile_stack(profile, stack, &depth);
	list->count = 0;
	for (size_t i = 0; i < depth; i++) {
		const struct location *location = &profile->locations[list->stack->locations[i]];

		if (list->count + location->frame_count > list->capacity) {
			list->capacity = 2 * (list->count + location->frame_count);
			list->frames =
				must(reallocarray(list->frames, list->capacity, sizeof(void *)));
		}
		for (size_t j = location->frame_count; j--;)
			list->frames[list->count++] = &profile->frames[location->first_frame + j];
	}
	return list->count && profile->weights[stack].value > 0;
}

bool matches_any(const struct words *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++) {
		if (!strcmp(patterns->values[i], name) || !fnmatch(patterns->values[i], name, 0))
			return true;
	}
	return false;
}

void profile_drop_stack(struct profile *profile, size_t stack)
{
	struct weight weight = TAKE(profile->weights[stack], (struct weight){});

	weight_add(&profile->total,
		   (struct weight){ -weight.samples, -weight.value, -weight.variance });
}

void profile_keep_threads(struct profile *profile, const struct words *patterns)
{
	size_t depth;

	for (size_t i = 0; i < profile->stacks.count && patterns->count; i++) {
		if (!matches_any(patterns,
				 profile_text(profile, profile_stack(profile, i, &depth)->comm)))
			profile_drop_stack(profile, i);
	}
}

bool *profile_match_functions(const struct profile *profile, const struct words *patterns)
{
	bool *matches = NEW_ARRAY(bool, profile->functions.count);

	for (size_t i = 0; i < profile->functions.count; i++)
		matches[i] = matches_any(patterns,
					 profile_text(profile, profile_function(profile, i)->name));
	return matches;
}

void profile_exclude(struct profile *profile, const struct words *patterns)
{
	AUTO_FREE bool *matches = profile_match_functions(profile, patterns);
	AUTO_FRAMES struct frame_list list = {};

	for (size_t i = 0; i < profile->stacks.count && patterns->count; i++) {
		profile_frames(profile, i, &list);
		for (size_t j = 0; j < list.count; j++) {
			if (matches[list.frames[j]->function])
				profile_drop_stack(profile, i);
		}
	}
}

struct short_text value_text(bool is_time, double value)
{
	struct short_text out;
	double size = fabs(value);

	if (!is_time)
		snprintf(out.text, sizeof(out.text), size < 1e9 ? "%.0f" : "%.3e", value);
	else if (size >= 1e9)
		snprintf(out.text, sizeof(out.text), "%.2f s", value / 1e9);
	else
		snprintf(out.text, sizeof(out.text), "%.*f ms", size < 1e7 ? 2 : size < 1e8,
			 value / 1e6);
	return out;
}
