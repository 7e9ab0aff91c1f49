// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/folded.h"

#include "base/buffer.h"
#include "profile/paths.h"

/* Where the values have a common divisor of at least this, that is the period of a clock. */
#define SHORTEST_PERIOD 1000

void folded_write(FILE *out, const struct profile *profile)
{
	AUTO(paths_free) struct paths paths = {};

	paths_add(&paths, profile);
	paths_sort(&paths);
	for (const struct path *path = paths.all; path && path < paths.all + paths.count; path++) {
		for (size_t i = 0; i < path->count; i++) {
			const char *name = paths_name(&paths, path->labels[i]), *end;

			for (; *(end = strchrnul(name, ';')); name = end + 1)
				fprintf(out, "%.*s:", (int)(end - name), name);
			fwrite_unlocked(name, 1, end - name, out);
			fputc_unlocked(i + 1 < path->count ? ';' : ' ', out);
		}
		fprintf(out, "%.0f\n", path->value);
	}
}

static uint32_t locate(struct profile *profile, struct interner *names, const char *name)
{
	uint32_t number = intern_text(names, name);

	if (number == profile->location_count)
		profile_add_frame(profile, APPEND(profile->locations, profile->location_count),
				  name, nullptr, 0);
	return number;
}

static bool read_line(struct profile *profile, struct interner *names, char *line,
		      struct buffer *room)
{
	char *space = strrchr(line, ' '), *end;
	double value = space ? strtod(space + 1, &end) : 0;
	struct stack head = {};

	if (!space || *end || !(value >= 0 && value < 1e19))
		return false;
	*space = '\0';
	room->size = 0;
	buffer_extend(room, sizeof(head));
	for (char *name; (name = strrchr(line, ';')); *name = '\0') {
		if (room->size == sizeof(head) && !head.state && !strcmp(name + 1, BLOCKED_NAME))
			head.state = STATE_BLOCKED;
		else if (room->size == sizeof(head) && !head.state &&
			 !strcmp(name + 1, RUNNABLE_NAME))
			head.state = STATE_RUNNABLE;
		else
			buffer_add_u32(room, locate(profile, names, name + 1));
	}
	if (room->size == sizeof(head))
		buffer_add_u32(room, locate(profile, names, line));
	head.comm = profile_add_text(profile, line);
	profile_add_stack(profile, memcpy(room->data, &head, sizeof(head)),
			  (room->size - sizeof(head)) / sizeof(uint32_t),
			  (struct weight){ .value = value });
	return true;
}

/* With a clock, the period divides each value that is not a wait. Otherwise the least is near it.
 */
static void guess_samples(struct profile *profile)
{
	double least = profile->total.value;
	uint64_t divisor = 0;
	size_t depth;

	for (size_t i = 0; i < profile->stacks.count; i++) {
		double value = profile->weights[i].value;

		if (profile_stack(profile, i, &depth)->state)
			profile->is_time = true;
		else
			divisor = common_divisor(divisor, (uint64_t)value);
		least = value > 0 ? MIN(least, value) : least;
	}
	profile->is_time |= divisor >= SHORTEST_PERIOD;
	profile_assume_period(profile, divisor >= SHORTEST_PERIOD ? (double)divisor : least);
}

struct error *folded_read(struct profile *profile, char *text)
{
	AUTO(interner_free) struct interner names = {};
	AUTO_BUFFER struct buffer room = {};
	size_t number = 1;

	APPEND(profile->binaries, profile->binary_count)->kind = CODE_USER;
	text += text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
	for (char *line; (line = strsep(&text, "\n")); number++) {
		if (*(line = text_trim(line)) && !read_line(profile, &names, line, &room))
			return error_new(
				"it is no recording and no pprof file, and line %zu is not a "
				"folded stack",
				number);
	}
	guess_samples(profile);
	return nullptr;
}
