// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/speed.h"

#include <math.h>

/* Small functions are pooled until they have this many samples. */
#define SAMPLES_FOR_A_VOTE 60
/* One function and a little that it calls say nothing of the machine. */
#define FEWEST_VOTERS 4
#define LARGEST_VOTE 0.1
#define MAJORITY 0.6
/* Beyond sampling, machines do not slow all code alike. */
#define TOLERANCE 0.05
#define USABLE_DEVIATION 0.05

struct voter {
	struct weight before, after;
};

static double samples_of(const struct voter *voter)
{
	return voter->before.samples + voter->after.samples;
}

static double ratio_of(const struct voter *voter)
{
	return voter->before.value > 0 ? voter->after.value / voter->before.value : INFINITY;
}

static double variance_of(const struct voter *voter)
{
	return voter->before.variance / pow(voter->before.value, 2) +
	       voter->after.variance / pow(voter->after.value, 2);
}

static void join(struct voter *pool, const struct voter *voter)
{
	weight_add(&pool->before, voter->before);
	weight_add(&pool->after, voter->after);
}

static int by_samples(const void *a, const void *b)
{
	return COMPARE(samples_of(b), samples_of(a));
}

static int by_ratio(const void *a, const void *b)
{
	return COMPARE(ratio_of(a), ratio_of(b));
}

/* Returns how many voters there are, the largest first. */
static size_t pool(struct voter *voters, size_t count)
{
	struct voter gathered = {};
	size_t kept = 0;

	qsort(voters, count, sizeof(*voters), by_samples);
	for (size_t i = 0; i < count; i++) {
		join(&gathered, &voters[i]);
		if (samples_of(&gathered) >= SAMPLES_FOR_A_VOTE)
			voters[kept++] = TAKE(gathered, (struct voter){});
	}
	return kept;
}

static double vote(struct voter *voters, size_t count)
{
	double all = 0, votes = 0, reached = 0, low = 0;

	for (size_t i = 0; i < count; i++)
		all += samples_of(&voters[i]);

	double most = MIN(LARGEST_VOTE * all, samples_of(&voters[1]));

	for (size_t i = 0; i < count; i++)
		votes += MIN(samples_of(&voters[i]), most);
	qsort(voters, count, sizeof(*voters), by_ratio);
	for (size_t i = 0;; i++) {
		if (reached < (1 - MAJORITY) * votes)
			low = ratio_of(&voters[i]);
		reached += MIN(samples_of(&voters[i]), most);
		if (reached > MAJORITY * votes || i + 1 == count)
			return MIN(MAX(1, low), ratio_of(&voters[i]));
	}
}

struct speed estimate_speed(const struct weight *reference, const struct weight *run, size_t count)
{
	const struct speed unchanged = { 1, 0 };
	AUTO_FREE struct voter *voters = NEW_ARRAY(struct voter, count);
	struct voter agreeing = {};

	for (size_t i = 0; i < count; i++)
		voters[i] = (struct voter){ reference[i], run[i] };
	count = pool(voters, count);
	if (count < FEWEST_VOTERS)
		return unchanged;

	double middle = vote(voters, count);

	for (const struct voter *voter = voters; voter < voters + count; voter++) {
		if (fabs(log(ratio_of(voter) / middle)) < 3 * sqrt(variance_of(voter)) + TOLERANCE)
			join(&agreeing, voter);
	}

	struct speed speed = { ratio_of(&agreeing), variance_of(&agreeing) };
	double deviation = sqrt(speed.variance);

	if (!isnormal(speed.factor) ||
	    (deviation > USABLE_DEVIATION && fabs(log(speed.factor)) < 3 * deviation))
		return unchanged;
	return speed;
}
