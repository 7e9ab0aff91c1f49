// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/thread_plan.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>

#include "base/text.h"

struct planner {
	struct thread_plan *plan;
	struct cpus left; /* sampled, and not yet given to a thread */
};

static void add_thread(struct planner *planner, const struct cpus *reads,
		       const struct cpus *runs_on)
{
	struct thread_cpus cpus = { .runs_on = *runs_on };

	for (size_t i = 0; i < ARRAY_SIZE(reads->bits); i++) {
		cpus.reads.bits[i] = reads->bits[i] & planner->left.bits[i];
		planner->left.bits[i] &= ~reads->bits[i];
	}
	if (cpus_count(&cpus.reads))
		*APPEND(planner->plan->threads, planner->plan->count) = cpus;
}

static void plan_by_count(struct planner *planner, int threads)
{
	const struct cpus all = planner->left;
	int total = cpus_count(&all), index = 0;
	struct cpus group = {};

	FOR_EACH_CPU(cpu, &all) {
		group.bits[cpu / 64] |= 1ULL << (cpu % 64);
		if ((index + 1) * threads / total > index * threads / total) {
			add_thread(planner, &group, &group);
			group = (struct cpus){};
		}
		index++;
	}
}

static struct error *plan_by_topology(struct planner *planner, const char *pattern)
{
	AUTO(globfree) glob_t lists = {};

	glob(pattern, 0, nullptr, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		struct cpus group = {};

		TRY(cpus_read(lists.gl_pathv[i], &group));
		add_thread(planner, &group, &group);
	}
	if (!lists.gl_pathc)
		plan_by_count(planner, 1);
	return nullptr;
}

static struct error *plan_by_masks(struct planner *planner, const char *spec)
{
	AUTO_FREE char *copy = must(strdup(spec));

	for (char *rest = copy; rest;) {
		char *affinity = strsep(&rest, ":");
		const char *list = strsep(&affinity, "/");
		struct thread_cpus cpus = {};

		TRY(cpus_parse(list, &cpus.reads));
		TRY(cpus_parse(affinity ?: list, &cpus.runs_on));
		add_thread(planner, &cpus.reads, &cpus.runs_on);
	}
	return nullptr;
}

static struct error *plan_shifts(struct planner *planner, const char *spec)
{
	int64_t threads = MAX_CPUS;

	if (text_is(spec, "core"))
		return plan_by_topology(
			planner, "/sys/devices/system/cpu/cpu*/topology/thread_siblings_list");
	if (text_is(spec, "package"))
		return plan_by_topology(planner,
					"/sys/devices/system/cpu/cpu*/topology/core_siblings_list");
	if (text_is(spec, "numa"))
		return plan_by_topology(planner, "/sys/devices/system/node/node*/cpulist");
	if (strchr(spec, '/'))
		return plan_by_masks(planner, spec);
	if (*spec && !text_is(spec, "cpu"))
		TRY(error_remedy(parse_number(spec, 1, MAX_CPUS, &threads),
				 "or cpu, core, package, numa or CPUS/AFFINITY:..."));
	plan_by_count(planner, (int)threads);
	return nullptr;
}

struct error *thread_plan(const char *spec, const struct cpus *sampled, struct thread_plan *plan)
{
	struct planner planner = { plan, *sampled };

	TRY(error_prefix(plan_shifts(&planner, spec), "--threads"));
	FOR_EACH_CPU(cpu, &planner.left)
		return error_new(
			"--threads: no thread reads CPU %d; add it, or leave it out with -C", cpu);
	return nullptr;
}
