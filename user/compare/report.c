// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints a comparison's medians, spreads and ratios. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "compare/comparison.h"

#define COMPARE_VERSION 1
#define TITLE_WIDTH 32
#define CELL_WIDTH 23
#define LEAST_RUNS_FOR_SPREAD 3

static const struct {
	const char *key, *title;
	enum {
		UNIT_TIME,
		UNIT_SIZE,
		UNIT_COUNT
	} unit;
} measures[MEASURES] = {
	{ "start_seconds", "until the command starts", UNIT_TIME },
	{ "command_seconds", "the command", UNIT_TIME },
	{ "stop_seconds", "from its end to a file", UNIT_TIME },
	{ "total_seconds", "start to exit", UNIT_TIME },
	{ "recorder_cpu_seconds", "recorder CPU", UNIT_TIME },
	{ "peak_memory_bytes", "peak memory", UNIT_SIZE },
	{ "bytes", "file size", UNIT_SIZE },
	{ "samples", "samples", UNIT_COUNT },
	{ "lost", "lost", UNIT_COUNT },
	{ "binaries_with_id", "binaries with an id", UNIT_COUNT },
};

struct figure {
	double median, spread; /* half the distance between the quartiles */
	double ratio;	       /* to bidrec's median; NAN if that is 0 */
	bool within_noise;
};

static int compare_values(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
	double place = share * (double)(count - 1);
	size_t below = (size_t)place, above = MIN(below + 1, count - 1);

	return sorted[below] + (sorted[above] - sorted[below]) * (place - (double)below);
}

static struct figure summarise(const struct comparison *comparison, enum flow flow, int measure)
{
	size_t count = comparison->runs;
	AUTO_FREE double *sorted = NEW_ARRAY(double, count);

	memcpy(sorted, comparison->flows[flow].values[measure], count * sizeof(double));
	qsort(sorted, count, sizeof(double), compare_values);
	return (struct figure){ quantile(sorted, count, 0.5),
				(quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25)) /
					2 };
}

static struct figure figure_of(const struct comparison *comparison, enum flow flow, int measure)
{
	struct figure figure = summarise(comparison, flow, measure);
	struct figure ours = summarise(comparison, FLOW_BIDREC, measure);

	figure.ratio = ours.median > 0 ? figure.median / ours.median : NAN;
	figure.within_noise =
		comparison->runs < LEAST_RUNS_FOR_SPREAD ||
		fabs(figure.median - ours.median) <= 2 * (figure.spread + ours.spread);
	return figure;
}

static bool applies(enum flow flow, int measure)
{
	return flow != FLOW_BARE || measure <= MEASURE_TOTAL;
}

static char *value_text(double value, int measure)
{
	if (measures[measure].unit == UNIT_SIZE)
		return format("%s", size_text((uint64_t)value).text);
	if (measures[measure].unit == UNIT_COUNT)
		return format("%.0f", value);
	return value < 1 ? format("%.1f ms", value * 1e3) : format("%.2f s", value);
}

static void print_cell(const struct comparison *comparison, enum flow flow, int measure)
{
	struct figure figure = figure_of(comparison, flow, measure);
	AUTO_FREE char *value = value_text(figure.median, measure);
	AUTO_FREE char *ratio = flow == FLOW_BIDREC || isnan(figure.ratio)
					? format("%s", "")
					: format("%s%.*fx", figure.within_noise ? "~" : "",
						 figure.ratio < 10 ? 2 : 0, figure.ratio);

	if (applies(flow, measure))
		printf("  %10s ±%2.0f%% %7s", value,
		       figure.median > 0 ? MIN(100 * figure.spread / figure.median, 99) : 0, ratio);
}

static void print_table(const struct comparison *comparison, int first, int end)
{
	printf("\n%*s", TITLE_WIDTH, "");
	for (int measure = first; measure < end; measure++)
		printf(" %*s", CELL_WIDTH + 1, measures[measure].title);
	printf("\n");
	for (enum flow flow = 0; flow < FLOWS; flow++) {
		const struct flow_results *results = &comparison->flows[flow];

		if (results->left_out || results->unavailable || !applies(flow, first))
			continue;
		printf("%-*s", TITLE_WIDTH, flow_title(flow));
		for (int measure = first; measure < end; measure++)
			print_cell(comparison, flow, measure);
		printf("\n");
	}
}

void comparison_print(const struct comparison *comparison)
{
	printf("Medians of %zu runs, ± half the range between quartiles, and the ratio to bidrec.\n"
	       "~ marks a difference that is within the noise%s.\n",
	       comparison->runs,
	       comparison->runs < LEAST_RUNS_FOR_SPREAD
		       ? ", which fewer than 3 runs cannot rule out"
		       : "");
	print_table(comparison, MEASURE_START, MEASURE_TOTAL);
	print_table(comparison, MEASURE_TOTAL, MEASURE_BYTES);
	print_table(comparison, MEASURE_BYTES, MEASURE_LOST);
	print_table(comparison, MEASURE_LOST, MEASURES);
	for (enum flow flow = 0; flow < FLOWS; flow++) {
		AUTO_FREE char *why = text_escape(comparison->flows[flow].unavailable ?: "");

		if (*why)
			printf("\nNot available: %s: %s\n", flow_title(flow), why);
	}
}

static void add_measure(struct json_object *object, const struct comparison *comparison,
			enum flow flow, int measure)
{
	struct figure figure = figure_of(comparison, flow, measure);
	struct json_object *runs = json_set_array(object, "runs");

	for (size_t run = 0; run < comparison->runs; run++)
		json_object_array_add(runs,
				      json_real(comparison->flows[flow].values[measure][run]));
	json_set_real(object, "median", figure.median);
	json_set_real(object, "spread", figure.spread);
	json_set_real(object, "ratio", figure.ratio);
	json_set_bool(object, "within_noise", figure.within_noise);
}

void comparison_print_json(const struct comparison *comparison)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());

	json_set_count(root, "version", COMPARE_VERSION);
	json_set_count(root, "runs", comparison->runs);

	struct json_object *command = json_set_array(root, "command");
	struct json_object *flows = json_set_object(root, "flows");

	for (char *const *word = comparison->trials.command; *word; word++)
		json_object_array_add(command, json_text(*word));
	for (enum flow flow = 0; flow < FLOWS; flow++) {
		const struct flow_results *results = &comparison->flows[flow];

		if (results->left_out)
			continue;

		struct json_object *object = json_set_object(flows, flow_key(flow));

		json_set_text(object, "title", flow_title(flow));
		json_set_text(object, "unavailable", results->unavailable);
		for (int at = 0; !results->unavailable && at < MEASURES && applies(flow, at); at++)
			add_measure(json_set_object(object, measures[at].key), comparison, flow,
				    at);
	}
	puts(json_render(root, true));
}
