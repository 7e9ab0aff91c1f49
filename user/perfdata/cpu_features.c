// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The features that describe a machine's CPUs. */
#include <glob.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "base/io.h"
#include "base/text.h"
#include "perfdata/features.h"

#define CPUS "/sys/devices/system/cpu"

/* Only the first CPU's lines are read: each further one may cost an interrupt. */
static void describe_kind(struct features *features)
{
	static const char *const labels[] = { "model name", "vendor_id", "cpu family", "model",
					      "stepping" };
	char values[ARRAY_SIZE(labels)][128] = { "" };
	AUTO_FCLOSE FILE *file = fopen("/proc/cpuinfo", "re");
	AUTO_FREE char *arm_id = read_text(CPUS "/cpu0/regs/identification/midr_el1");
	AUTO_FREE char *line = nullptr;
	size_t capacity = 0;

	while (file && getline(&line, &capacity, file) > 1) {
		char *value = line;
		const char *label = strsep(&value, ":");

		for (size_t i = 0; value && i < ARRAY_SIZE(labels); i++) {
			if (text_is(label, labels[i]))
				snprintf(values[i], sizeof(values[i]), "%s", text_trim(value));
		}
	}

	AUTO_FREE char *id =
		arm_id ? format("%s", arm_id)
		       : format("%s,%s,%s,%s", values[1], values[2], values[3], values[4]);

	features_add_string(features_begin(features, FEATURE_CPUDESC), *values[0] ? values[0] : id);
	features_add_string(features_begin(features, FEATURE_CPUID), id);
}

static char *read_topology(int cpu, const char *name)
{
	AUTO_FREE char *path = format(CPUS "/cpu%d/topology/%s", cpu, name);

	return read_text(path);
}

/* The distinct lists of CPUs that share a package, a die or a core. */
static void add_siblings(struct buffer *out, int cpu_count, const char *name)
{
	AUTO_BUFFER struct buffer lists = {};
	struct cpus listed = {};
	uint32_t count = 0;

	for (int cpu = 0; cpu < cpu_count; cpu++) {
		AUTO_FREE char *list = cpus_has(&listed, cpu) ? nullptr : read_topology(cpu, name);

		if (!list)
			continue;
		error_destroy(cpus_parse(list, &listed));
		features_add_string(&lists, list);
		count++;
	}
	buffer_add_u32(out, count);
	buffer_add(out, lists.data, lists.size);
}

static void add_number(struct buffer *out, int cpu, const char *name)
{
	AUTO_FREE char *text = read_topology(cpu, name);

	buffer_add_u32(out, text ? strtol(text, nullptr, 10) : -1);
}

/* perf takes any bytes after the packages, even padding, for the dies. */
static void describe_topology(struct features *features)
{
	int count = get_nprocs_conf();

	if (access(CPUS "/cpu0/topology", F_OK) || count > MAX_CPUS)
		return;

	struct buffer *out = features_begin(features, FEATURE_CPU_TOPOLOGY);

	add_siblings(out, count, "core_siblings_list");
	add_siblings(out, count, "thread_siblings_list");
	for (int cpu = 0; cpu < count; cpu++) {
		add_number(out, cpu, "core_id");
		add_number(out, cpu, "physical_package_id");
	}
	add_siblings(out, count, "die_cpus_list");
	for (int cpu = 0; cpu < count; cpu++)
		add_number(out, cpu, "die_id");
}

static void describe_pmu(struct features *features)
{
	AUTO(globfree) glob_t caps = {};

	if (glob("/sys/bus/event_source/devices/cpu/caps/*", 0, nullptr, &caps))
		return;

	struct buffer *out = features_begin(features, FEATURE_CPU_PMU_CAPS);

	buffer_add_u32(out, caps.gl_pathc);
	for (size_t i = 0; i < caps.gl_pathc; i++) {
		AUTO_FREE char *value = read_text(caps.gl_pathv[i]);

		features_add_string(out, basename(caps.gl_pathv[i]));
		features_add_string(out, value ?: "");
	}
}

void features_describe_cpus(struct features *features)
{
	if (features->present[FEATURE_CPUID])
		return;
	describe_kind(features);
	describe_topology(features);
	describe_pmu(features);
}
