/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A profile: each different stack once, with its weight, and the names of all that is in them. */
#pragma once

#include "base/intern.h"
#include "base/text.h"
#include "base/words.h"
#include "build_id.h"

enum code_kind {
	CODE_USER,
	CODE_KERNEL,
	CODE_JIT,
};

enum thread_state {
	STATE_RUNNING,
	STATE_BLOCKED,
	STATE_RUNNABLE,
};

/* Texts go by their numbers, and are escaped. Number 0 is empty. */
struct profile_binary {
	uint32_t path;
	uint32_t label; /* short, and no other binary's */
	enum code_kind kind;
	struct build_id id;
	bool has_namesake;
};

struct function {
	uint32_t name, binary, is_inlined;
};

struct named_frame {
	uint32_t function, file, line;
};

/* An instruction, and the functions that it is in, the outermost first. */
struct location {
	uint64_t offset;
	uint32_t binary, first_frame, frame_count;
	bool is_named;
};

struct stack {
	uint32_t comm, program; /* a text, and one more than a binary or 0 */
	uint32_t pid, tid;	/* 0 unless they were asked for */
	uint32_t state;
	uint32_t locations[]; /* the innermost first */
};

struct weight {
	double samples, value;
	double variance; /* of the value, by sampling alone */
};

struct profile {
	char *event;	       /* NULL if it is not known */
	double assumed_period; /* or 0 */
	bool is_time;	       /* values are nanoseconds */
	struct weight total;
	struct words notes; /* what spoils it, and the remedies */

	struct interner texts, functions, stacks;
	/* These are grown by APPEND. */
	struct weight *weights; /* one for each stack */
	struct profile_binary *binaries;
	struct location *locations;
	struct named_frame *frames;
	size_t weight_count, binary_count, location_count, frame_count;
};

#define AUTO_PROFILE AUTO(profile_free)

struct profile profile_new(void);
void profile_free(struct profile *profile);

uint32_t profile_add_text(struct profile *profile, const char *raw);

/* Adds a frame to the inside of a location, which must be the last that has any. */
void profile_add_frame(struct profile *profile, struct location *location, const char *function,
		       const char *file, uint32_t line);

void profile_add_stack(struct profile *profile, const struct stack *stack, size_t depth,
		       struct weight weight);

/* For a profile that has only values: sets the samples and their variance. */
void profile_assume_period(struct profile *profile, double period);

/* Whether a name is, or matches, one of some shell patterns. */
bool matches_any(const struct words *patterns, const char *name);

/* The same for each function, newly allocated. */
bool *profile_match_functions(const struct profile *profile, const struct words *patterns);

/* Takes the weight off the stacks of all other threads, if there are any patterns. */
void profile_keep_threads(struct profile *profile, const struct words *patterns);

/* Takes the weight off one stack. */
void profile_drop_stack(struct profile *profile, size_t stack);

/* Takes the weight off each stack that has a function whose name matches a shell pattern. */
void profile_exclude(struct profile *profile, const struct words *patterns);

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->value += more.value;
	sum->variance += more.variance;
}

static inline const char *profile_text(const struct profile *profile, uint32_t number)
{
	return interned(&profile->texts, number);
}

static inline const struct function *profile_function(const struct profile *profile,
						      uint32_t number)
{
	return interned(&profile->functions, number);
}

static inline const struct stack *profile_stack(const struct profile *profile, size_t number,
						size_t *depth)
{
	*depth = (profile->stacks.all[number]->size - sizeof(struct stack)) / sizeof(uint32_t);
	return interned(&profile->stacks, number);
}

/* The frames of one stack, the innermost first. Its room is used again for the next. */
struct frame_list {
	const struct stack *stack;
	const struct named_frame **frames;
	size_t count, capacity;
};

#define AUTO_FRAMES AUTO(frame_list_free)

void frame_list_free(struct frame_list *list);

/* Returns false for a stack that has no weight. */
bool profile_frames(const struct profile *profile, size_t stack, struct frame_list *list);

/* "1.25 s", "830 ms", or a count. */
struct short_text value_text(bool is_time, double value);
