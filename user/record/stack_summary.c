// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/stack_summary.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "base/text.h"

#define MOST_BINARIES_SHOWN 3
#define LEAST_WALKS_JUDGED 5

static uint64_t with_user_part(const struct stack_counts *counts)
{
	return counts->by_ending[STACK_WHOLE] + counts->by_ending[STACK_TOO_DEEP] +
	       counts->by_ending[STACK_NO_RULES];
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

/* The event with the smallest dump among those that are unwound. */
static const struct event *shallowest(const struct event_list *list)
{
	const struct event *found = nullptr;

	for (const struct event *event = list->events; event < list->events + list->count;
	     event++) {
		if (event->dump_fate != DUMP_KEPT &&
		    (!found || event->attr.sample_stack_user < found->attr.sample_stack_user))
			found = event;
	}
	return found;
}

void stack_summary_add(struct json_object *root, struct recording *recording)
{
	static const char *const keys[] = { "whole", "too_deep", "no_rules", "no_user_stack" };
	const struct event *event = shallowest(&recording->settings->events);
	struct stack_counts *counts = &recording->stacks.counts;

	json_set_real(root, "broken_frame_pointer_share",
		      share(counts->walks_broken, counts->walks_judged));
	if (!event) {
		json_set_text(root, "stacks", nullptr);
		return;
	}

	struct json_object *stacks = json_set_object(root, "stacks");

	json_set_real(stacks, "whole_share",
		      share(counts->by_ending[STACK_WHOLE], with_user_part(counts)));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_set_count(stacks, keys[i], counts->by_ending[i]);
	json_set_count(stacks, "dump_bytes", event->attr.sample_stack_user);

	struct json_object *binaries = json_set_array(stacks, "without_rules");

	stack_counts_sort(counts);
	for (const struct blamed_binary *at = counts->without_rules; at; at = at->hh.next) {
		struct json_object *element = json_append_object(binaries);

		json_set_text(element, "path", at->path);
		json_set_count(element, "stacks", at->stacks);
	}
}

static void print_reasons(FILE *line, const struct stack_counts *counts, const struct event *event)
{
	const struct blamed_binary *binary = counts->without_rules;

	if (counts->by_ending[STACK_TOO_DEEP])
		fprintf(line, "; %llu too deep for %s", counts->by_ending[STACK_TOO_DEEP],
			size_text(event->attr.sample_stack_user).text);
	if (counts->by_ending[STACK_NO_RULES])
		fprintf(line, "; %llu with no rules in ", counts->by_ending[STACK_NO_RULES]);
	for (int shown = 0; binary && shown < MOST_BINARIES_SHOWN; shown++) {
		const char *name = basename(binary->path);

		fprintf(line, "%s%s", shown ? ", " : "",
			strcmp(binary->path, ANONYMOUS_NAME) ? name : "JIT code");
		binary = binary->hh.next;
	}
	if (binary)
		fputs(" and others", line);
	if (counts->by_ending[STACK_NO_USER_PART])
		fprintf(line, "; %llu samples had no user stack",
			counts->by_ending[STACK_NO_USER_PART]);
}

void stack_summary_print(struct recording *recording)
{
	const struct event *event = shallowest(&recording->settings->events);
	struct stack_counts *counts = &recording->stacks.counts;
	uint64_t total = with_user_part(counts);
	AUTO_FREE char *reasons = nullptr;
	size_t size;

	if (counts->walks_judged >= LEAST_WALKS_JUDGED &&
	    counts->walks_broken > counts->walks_judged / 2)
		log_warning("%.0f%% of the stacks look broken, as they are where code has no frame "
			    "pointers; use -g in place of --call-graph fp",
			    100 * share(counts->walks_broken, counts->walks_judged));
	if (!event || !total)
		return;

	FILE *line = must(open_memstream(&reasons, &size));

	stack_counts_sort(counts);
	print_reasons(line, counts, event);
	fclose(line);
	/* Rounded down, so that 100% means all. */
	log_info("%.1f%% of the stacks are whole%s",
		 floor(1000 * share(counts->by_ending[STACK_WHOLE], total)) / 10, reasons);
	if (event->dump_may_shrink && event->attr.sample_stack_user < DEFAULT_STACK_SIZE &&
	    counts->by_ending[STACK_TOO_DEEP] > total / 100)
		log_warning("small rings limit the depth of stacks; raise %s, or lower -F",
			    recording->settings->ring_size ? "-m" : "'ulimit -l'");
}
