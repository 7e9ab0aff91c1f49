// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/difference.h"

#include <math.h>

#include "profile/paths.h"

/* The chance that noise alone marks any function at all. */
#define FALSE_ALARMS 0.01
#define SAMPLES_TO_BE_TESTED 10
/* A spread of few profiles is uncertain, but never less than that of sampling. */
#define DEGREES_FROM_SAMPLING 8
#define USUAL_LIMIT 0.05
/* A function that has more of the time than this, with its callees, is the whole program. */
#define LARGEST_PART 0.75
#define MOST_CALLERS_BLAMED 8

struct run {
	const struct profile *profile;
	enum side side;
	uint32_t *names;	/* for each of its functions */
	struct weight *weights; /* for each name */
	struct speed speed;
};

struct analysis {
	struct difference *difference;
	struct run *runs;
	size_t run_count, name_count;
	double speed_variance, deviations;
	bool *blamed_alone, *blamed_with_callees;
	double *depths; /* the greatest that each name has in a stack */
};

void difference_free(struct difference *difference)
{
	for (int side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < difference->counts[side]; i++)
			profile_free(&difference->profiles[side][i]);
		free(difference->profiles[side]);
		free(difference->factors[side]);
	}
	interner_free(&difference->names);
	free(difference->changes);
}

/* On a faster machine, what merely failed to get faster has not grown. */
int change_direction(const struct change *change)
{
	if (change->growth > change->margin && change->new > change->base)
		return 1;
	return change->growth < -change->margin && change->new < change->base ? -1 : 0;
}

static struct error *check_alike(struct difference *difference, struct profile *profile)
{
	if (profile->event && difference->event && strcmp(profile->event, difference->event))
		return error_new("the events differ: %s and %s; record both sides alike",
				 difference->event, profile->event);
	if (profile->is_time != difference->is_time)
		return error_new(
			"one profile is of time and another is not; record both sides alike");
	return nullptr;
}

#define FOR_EACH_PROFILE(at, difference)                                                           \
	for (int side = 0; side < SIDES; side++)                                                   \
		for (struct profile *at = (difference)->profiles[side];                            \
		     at < (difference)->profiles[side] + (difference)->counts[side]; at++)

/* Folded stacks do not give their period. Another profile's is likelier than a guess from one. */
static struct error *check_all(struct difference *difference)
{
	const struct profile *known = difference->profiles[SIDE_BASE];
	uint64_t divisor = 0;

	FOR_EACH_PROFILE(profile, difference) {
		known = known->event ? known : profile;
		divisor = common_divisor(divisor, (uint64_t)profile->assumed_period);
	}
	difference->event = known->event;
	difference->is_time = known->is_time;

	double period = known->event || !known->is_time ? known->total.value / known->total.samples
							: (double)divisor;

	FOR_EACH_PROFILE(profile, difference) {
		TRY(check_alike(difference, profile));
		if (profile->assumed_period > 0 && period >= 1 &&
		    (!profile->is_time || fmod(profile->assumed_period, period) == 0))
			profile_assume_period(profile, period);
		difference->totals[side] += profile->total.value / (double)difference->counts[side];
	}
	return nullptr;
}

static void match_names(struct analysis *analysis)
{
	struct difference *difference = analysis->difference;

	FOR_EACH_PROFILE(profile, difference) {
		uint32_t *names = NEW_ARRAY(uint32_t, profile->functions.count);

		for (size_t i = 0; i < profile->functions.count; i++) {
			const char *name =
				profile_text(profile, profile_function(profile, i)->name);

			names[i] = intern(&difference->names, name, matching_length(name));
		}
		*APPEND(analysis->runs, analysis->run_count) = (struct run){ profile, side, names };
	}
	analysis->name_count = difference->names.count;
}

static bool is_explained(const struct analysis *analysis, const struct run *run,
			 const struct frame_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (analysis->blamed_with_callees[run->names[list->frames[i]->function]])
			return true;
	}
	return analysis->blamed_alone[run->names[list->frames[0]->function]];
}

/* With callees, the stacks of what has been blamed are left out. */
static void weigh(struct analysis *analysis, struct run *run, bool with_callees)
{
	AUTO_FREE size_t *last_stack = NEW_ARRAY(size_t, analysis->name_count);
	AUTO_FRAMES struct frame_list list = {};

	free(TAKE(run->weights, NEW_ARRAY(struct weight, analysis->name_count)));
	for (size_t i = 0; i < run->profile->stacks.count; i++) {
		if (!profile_frames(run->profile, i, &list) || is_explained(analysis, run, &list))
			continue;
		for (size_t j = 0; j < (with_callees ? list.count : 1); j++) {
			uint32_t name = run->names[list.frames[j]->function];

			if (TAKE(last_stack[name], i + 1) == i + 1)
				continue;
			weight_add(&run->weights[name], run->profile->weights[i]);
			analysis->depths[name] =
				MAX(analysis->depths[name], (double)(list.count - j));
		}
	}
}

static void find_speeds(struct analysis *analysis)
{
	struct difference *difference = analysis->difference;
	AUTO_FREE struct weight *reference = NEW_ARRAY(struct weight, analysis->name_count);
	double bases = (double)difference->counts[SIDE_BASE],
	       news = (double)difference->counts[SIDE_NEW];

	for (size_t base = 0; base < analysis->run_count && base < difference->counts[SIDE_BASE];
	     base++) {
		const struct run *run = &analysis->runs[base];

		for (size_t i = 0; i < analysis->name_count; i++)
			weight_add(&reference[i],
				   (struct weight){ run->weights[i].samples / bases,
						    run->weights[i].value / bases,
						    run->weights[i].variance / bases / bases });
	}
	for (int side = 0; side < SIDES; side++)
		difference->factors[side] = NEW_ARRAY(double, difference->counts[side]);
	for (struct run *run = analysis->runs; run < analysis->runs + analysis->run_count; run++) {
		run->speed = estimate_speed(reference, run->weights, analysis->name_count);
		difference->factors[run->side][run->profile - difference->profiles[run->side]] =
			run->speed.factor;
		if (run->side == SIDE_NEW) {
			difference->factor += run->speed.factor / news;
			analysis->speed_variance += run->speed.variance / news / news;
		}
	}
	difference->machine_differs =
		fabs(log(difference->factor)) > MAX(3 * sqrt(analysis->speed_variance), 0.03);
}

/* How many standard deviations noise exceeds, for any of the functions, only by that chance. */
static double critical_value(const struct analysis *analysis)
{
	double tested = 1, z = 0, degrees = (double)analysis->run_count - 2 + DEGREES_FROM_SAMPLING;

	for (size_t i = 0; i < analysis->name_count; i++)
		tested += analysis->runs[0].weights[i].samples +
				  analysis->runs[analysis->run_count - 1].weights[i].samples >=
			  SAMPLES_TO_BE_TESTED;
	while (erfc(z / M_SQRT2) > FALSE_ALARMS / tested)
		z += 0.01;
	return analysis->run_count > 2 ? z + (z * z * z + z) / (4 * degrees) : z;
}

struct estimate {
	double measured, mean,
		variance; /* the last two at the base's speed; the last of the mean */
};

static struct estimate estimate(const struct analysis *analysis, enum side side, size_t name)
{
	double count = (double)analysis->difference->counts[side], sampling = 0, squares = 0;
	struct estimate result = {};

	for (const struct run *run = analysis->runs; run < analysis->runs + analysis->run_count;
	     run++) {
		double value = run->weights[name].value / run->speed.factor;

		if (run->side != side)
			continue;
		result.measured += run->weights[name].value / count;
		result.mean += value / count;
		squares += value * value;
		sampling += run->weights[name].variance / pow(run->speed.factor, 2) / count;
	}

	double spread = count > 1 ? (squares - count * result.mean * result.mean) / (count - 1) : 0;

	result.variance = MAX(spread, sampling) / count;
	return result;
}

static struct change measure(const struct analysis *analysis, size_t name, double limit)
{
	const struct difference *difference = analysis->difference;
	struct estimate base = estimate(analysis, SIDE_BASE, name),
			new = estimate(analysis, SIDE_NEW, name);
	double variance =
		base.variance + new.variance + analysis->speed_variance * new.mean * new.mean;
	struct change change = { interned(&difference->names, name), base.measured, new.measured,
				 new.mean - base.mean, analysis->deviations * sqrt(variance) };

	change.fails = change_direction(&change) > 0 &&
		       change.growth > limit * difference->totals[SIDE_BASE];
	return change;
}

/* Growth that is spread over callees goes to the deepest function that has it. */
static bool blame_a_caller(struct analysis *analysis, double limit)
{
	struct difference *difference = analysis->difference;
	struct change best = {};
	size_t deepest = 0;

	for (size_t i = 0; i < analysis->run_count; i++)
		weigh(analysis, &analysis->runs[i], true);
	for (size_t i = 0; i < analysis->name_count; i++) {
		struct change change = measure(analysis, i, limit);

		if (change.fails && change.base < LARGEST_PART * difference->totals[SIDE_BASE] &&
		    (!best.fails || analysis->depths[i] > analysis->depths[deepest])) {
			best = change;
			deepest = i;
		}
	}
	if (!best.fails)
		return false;
	best.with_callees = analysis->blamed_with_callees[deepest] = true;
	*APPEND(difference->changes, difference->change_count) = best;
	return true;
}

static int by_importance(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return COMPARE(b->fails, a->fails)
		       ?: COMPARE(abs(change_direction(b)), abs(change_direction(a)))
		       ?: COMPARE(fabs(b->growth), fabs(a->growth)) ?: COMPARE(b->new, a->new) ?: strcmp(a->name, b->name);
}

static void find_changes(struct analysis *analysis)
{
	struct difference *difference = analysis->difference;
	double limit = isnan(difference->limit) ? USUAL_LIMIT : difference->limit;

	for (size_t i = 0; i < analysis->name_count; i++) {
		struct change change = measure(analysis, i, limit);

		analysis->blamed_alone[i] = change.fails;
		if (change.base > 0 || change.new > 0)
			*APPEND(difference->changes, difference->change_count) = change;
	}
	for (int i = 0; i < MOST_CALLERS_BLAMED && blame_a_caller(analysis, limit);)
		i++;
	for (size_t i = 0; i < difference->change_count; i++)
		difference->failures += difference->changes[i].fails &= !isnan(difference->limit);
	qsort(difference->changes, difference->change_count, sizeof(*difference->changes),
	      by_importance);
}

struct error *difference_find(struct difference *difference)
{
	struct analysis analysis = { difference };

	TRY(check_all(difference));
	match_names(&analysis);

	AUTO_FREE bool *blamed = NEW_ARRAY(bool, 2 * analysis.name_count);
	AUTO_FREE double *depths = NEW_ARRAY(double, analysis.name_count);

	analysis.blamed_alone = blamed;
	analysis.blamed_with_callees = blamed + analysis.name_count;
	analysis.depths = depths;
	for (size_t i = 0; i < analysis.run_count; i++)
		weigh(&analysis, &analysis.runs[i], false);
	find_speeds(&analysis);
	analysis.deviations = critical_value(&analysis);
	find_changes(&analysis);
	for (size_t i = 0; i < analysis.run_count; i++) {
		free(analysis.runs[i].names);
		free(analysis.runs[i].weights);
	}
	free(analysis.runs);
	return nullptr;
}
