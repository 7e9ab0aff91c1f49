// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/cpus.h"

#include <string.h>

#include "base/io.h"
#include "base/text.h"

int cpus_count(const struct cpus *cpus)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus->bits); i++)
		count += __builtin_popcountll(cpus->bits[i]);
	return count;
}

struct error *cpus_parse(const char *list, struct cpus *cpus)
{
	AUTO_FREE char *copy = must(strdup(list));

	for (char *rest = copy; rest;) {
		char *range = strsep(&rest, ",");
		const char *from = strsep(&range, "-");
		int64_t first, last;

		TRY(parse_number(from, 0, MAX_CPUS - 1, &first));
		TRY(parse_number(range ?: from, first, MAX_CPUS - 1, &last));
		for (; first <= last; first++)
			cpus->bits[first / 64] |= 1ULL << (first % 64);
	}
	return nullptr;
}

struct error *cpus_read(const char *path, struct cpus *cpus)
{
	AUTO_FREE char *list = read_text(path);

	if (!list)
		return error_new("cannot read %s; mount sysfs on /sys", path);
	return *list ? error_prefix(cpus_parse(list, cpus), "%s", path) : nullptr;
}
