// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "compare/file_stats.h"

#include <glob.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

#include "model/id.h"
#include "perfdata/inventory.h"

static struct error *count_records(const char *path, bool by_bidrec, double *values)
{
	AUTO_READER struct reader reader;
	const struct perf_event_header *record;
	uint64_t in_lost = 0, in_lost_samples = 0;

	TRY(reader_open(&reader, path));
	TRY(reader_next(&reader, &record));
	while (record) {
		values[MEASURE_SAMPLES] += record->type == PERF_RECORD_SAMPLE;
		*(record->type == PERF_RECORD_LOST ? &in_lost : &in_lost_samples) +=
			decode_lost(record);
		TRY(reader_next(&reader, &record));
	}
	/* bidrec has one record for mappings and one for samples; perf tells of one loss in both.
	 */
	values[MEASURE_LOST] +=
		(double)(by_bidrec ? in_lost + in_lost_samples : MAX(in_lost, in_lost_samples));
	return nullptr;
}

static struct error *add_binaries(const char *path, struct inventory *inventory)
{
	AUTO_READER struct reader reader;

	TRY(reader_open(&reader, path));
	return inventory_read(inventory, &reader);
}

static void leave_node(void *id)
{
	(void)id;
}

static double count_ids(const struct inventory *inventory)
{
	void *seen = nullptr;
	size_t count = 0;

	for (const struct listed_binary *at = inventory->binaries; at; at = at->hh.next)
		count += at->id.size &&
			 *(void **)must(tsearch(&at->id, &seen, id_compare)) == &at->id;
	tdestroy(seen, leave_node);
	return (double)count;
}

static double size_of(const glob_t *paths)
{
	double size = 0;

	for (size_t i = 0; i < paths->gl_pathc; i++) {
		struct stat status;

		if (!stat(paths->gl_pathv[i], &status) && S_ISREG(status.st_mode))
			size += (double)status.st_size;
	}
	return size;
}

struct error *file_stats_read(const char *path, bool by_bidrec, double values[MEASURES])
{
	AUTO(inventory_free) struct inventory inventory = {};
	AUTO(globfree) glob_t paths = {};
	AUTO_FREE char *series = format("%s*", path);
	AUTO_FREE char *parts = format("%s/*", path);

	glob(series, GLOB_NOCHECK, nullptr, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		TRY(count_records(paths.gl_pathv[i], by_bidrec, values));
		TRY(add_binaries(paths.gl_pathv[i], &inventory));
	}
	glob(parts, GLOB_APPEND, nullptr, &paths);
	values[MEASURE_BYTES] = size_of(&paths);
	values[MEASURE_IDS] = count_ids(&inventory);
	return nullptr;
}
