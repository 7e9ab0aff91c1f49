// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/rotation.h"

#include <string.h>

#include "base/clock.h"

void rotation_free(struct rotation *rotation)
{
	while (rotation->count)
		free(rotation->paths[--rotation->count]);
	free(rotation->paths);
}

static char *next_path(struct rotation *rotation, const char *path)
{
	uint64_t now = clock_read(CLOCK_REALTIME) / (SECOND / 100);
	char digits[32];
	struct tm local;

	rotation->last_time = MAX(now, rotation->last_time + 1);
	localtime_r(&(time_t){ (time_t)(rotation->last_time / 100) }, &local);
	strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", &local);
	return format("%s.%s%02d", path, digits, (int)(rotation->last_time % 100));
}

void rotation_add(struct rotation *rotation, const char *path, size_t max_files, struct sink *sink)
{
	char *name = next_path(rotation, path);

	sink_send(sink, SINK_RENAME, name, strlen(name) + 1);
	if (rotation->count == MAX(max_files, 1)) {
		AUTO_FREE char *oldest = rotation->paths[0];

		if (max_files)
			sink_send(sink, SINK_REMOVE, oldest, strlen(oldest) + 1);
		memmove(rotation->paths, rotation->paths + 1, --rotation->count * sizeof(char *));
	}
	*APPEND(rotation->paths, rotation->count) = name;
}

const char *rotation_last(const struct rotation *rotation)
{
	return rotation->count ? rotation->paths[rotation->count - 1] : nullptr;
}
