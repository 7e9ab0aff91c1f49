// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/series.h"

#include <string.h>

#include "base/clock.h"

void series_free(struct series *series)
{
	while (series->count)
		free(series->paths[--series->count]);
	free(series->paths);
}

static char *next_path(struct series *series, const char *path)
{
	uint64_t now = clock_read(CLOCK_REALTIME) / (SECOND / 100);
	char digits[32];
	struct tm local;

	series->last_time = MAX(now, series->last_time + 1);
	localtime_r(&(time_t){ (time_t)(series->last_time / 100) }, &local);
	strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", &local);
	return format("%s.%s%02d", path, digits, (int)(series->last_time % 100));
}

void series_add(struct series *series, const char *path, size_t max_files, struct sink *sink)
{
	char *name = next_path(series, path);

	sink_send(sink, SINK_RENAME, name, strlen(name) + 1);
	if (series->count == MAX(max_files, 1)) {
		AUTO_FREE char *oldest = series->paths[0];

		if (max_files)
			sink_send(sink, SINK_REMOVE, oldest, strlen(oldest) + 1);
		memmove(series->paths, series->paths + 1, --series->count * sizeof(char *));
	}
	*APPEND(series->paths, series->count) = name;
}

const char *series_last(const struct series *series)
{
	return series->count ? series->paths[series->count - 1] : NULL;
}
