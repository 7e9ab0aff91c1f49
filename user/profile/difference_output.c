// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/difference_output.h"

#include <math.h>

#include "base/json.h"
#include "profile/flame_graph.h"
#include "profile/table_output.h"

#define DIFF_VERSION 1
#define COLUMNS 80
#define LONGEST_IN_MARKDOWN 120

static const char *const sides[] = { "base", "new" };

static void add_line(struct words *lines, char *line)
{
	words_add(lines, line);
	free(line);
}

static struct short_text amount(const struct difference *difference, double value)
{
	return value_text(difference->is_time, value);
}

static char *describe_totals(const struct difference *difference)
{
	const double *totals = difference->totals;

	return format("%s went from %s to %s (%+.1f%%).", difference->event ?: "The total",
		      amount(difference, totals[SIDE_BASE]).text,
		      amount(difference, totals[SIDE_NEW]).text,
		      100 * (totals[SIDE_NEW] / totals[SIDE_BASE] - 1));
}

static char *describe_verdict(const struct difference *difference)
{
	const char *counted = difference->failures == 1 ? "function" : "functions";

	if (!difference->failures)
		return format(
			"Passed: no function grew by more than %g%% of the base's total, beyond "
			"the noise.",
			100 * difference->limit);
	return format("Failed: %zu %s grew by more than %g%% of the base's total.",
		      difference->failures, counted, 100 * difference->limit);
}

static void list_notes(const struct difference *difference, struct words *notes)
{
	if (difference->machine_differs)
		add_line(notes, format("The new side is %.0f%% %s all over, as on a %s machine. "
				       "Changes are what remains beyond that.",
				       100 * fabs(difference->factor - 1),
				       difference->factor > 1 ? "slower" : "faster",
				       difference->factor > 1 ? "slower" : "faster"));
	if (difference->counts[SIDE_BASE] == 1 || difference->counts[SIDE_NEW] == 1)
		words_add(notes,
			  "With one profile on a side, only its sampling noise is known. Give "
			  "several, as A,B,C, to use their real spread.");
	for (int side = 0; side < SIDES; side++) {
		const struct words *own = &difference->profiles[side]->notes;

		for (size_t i = 0; i < own->count; i++) {
			AUTO_FREE char *safe = text_escape(own->values[i]);

			add_line(notes, format("In the %s profile, %s.", sides[side], safe));
		}
	}
}

static const char *verdict_of(const struct change *change)
{
	static const char *const words[] = { "faster", "same", "slower" };

	return words[change_direction(change) + 1];
}

static double percent_of_base(const struct difference *difference, const struct change *change)
{
	return 100 * change->growth / difference->totals[SIDE_BASE];
}

/* A failure is always shown. */
static size_t rows_shown(const struct difference *difference, size_t most)
{
	return MIN(difference->change_count, MAX(most, difference->failures));
}

static void write_text_row(FILE *out, const struct difference *difference,
			   const struct change *change)
{
	AUTO_FREE char *name =
		format("%s%s", change->name, change->with_callees ? " (with callees)" : "");
	AUTO_FREE char *growth = format("%s%s", change->growth > 0 ? "+" : "",
					amount(difference, change->growth).text);
	int used =
		fprintf(out, "%-6s %9s %8s %+6.1f%% %8s %8s  ",
			change->fails		   ? "FAILS"
			: change_direction(change) ? verdict_of(change)
						   : "",
			growth, amount(difference, change->margin).text,
			percent_of_base(difference, change), amount(difference, change->base).text,
			amount(difference, change->new).text);

	write_cell(out, name, MAX(COLUMNS - used, 20), false);
	fputc('\n', out);
}

void difference_write_text(FILE *out, const struct difference *difference, size_t most)
{
	AUTO(words_free) struct words lines = {};
	AUTO_FREE char *totals = describe_totals(difference);

	write_wrapped(out, totals);
	fprintf(out, "\n%-6s %9s %8s %7s %8s %8s  FUNCTION\n", "", "CHANGE", "NOISE", "OF ALL",
		"BASE", "NEW");
	for (size_t i = 0; i < rows_shown(difference, most); i++)
		write_text_row(out, difference, &difference->changes[i]);
	list_notes(difference, &lines);
	if (!isnan(difference->limit))
		add_line(&lines, describe_verdict(difference));
	fputc('\n', out);
	for (size_t i = 0; i < lines.count; i++)
		write_wrapped(out, lines.values[i]);
}

/* Each mark of punctuation is escaped, so that no name can be a link, a tag or a mention. */
static void write_markdown(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&#~!@$:", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

/* In a code span only the backtick means anything, and in a table the bar. */
static void write_code(FILE *out, const char *name)
{
	AUTO_FREE char *cut = nullptr;
	size_t size;
	FILE *cell = must(open_memstream(&cut, &size));

	write_cell(cell, name, LONGEST_IN_MARKDOWN, false);
	fclose(cell);
	fputs("` ", out);
	for (const char *at = cut; *at; at++) {
		if (*at == '|' || *at == '`' || (*at == '\\' && at[1] == '|'))
			fprintf(out, "\\x%02x", *at);
		else
			fputc(*at, out);
	}
	fputs(" `", out);
}

void difference_write_markdown(FILE *out, const struct difference *difference, size_t most)
{
	AUTO(words_free) struct words notes = {};
	AUTO_FREE char *verdict = isnan(difference->limit) ? nullptr : describe_verdict(difference);
	AUTO_FREE char *totals = describe_totals(difference);

	if (verdict)
		fprintf(out, "**%s**\n\n", verdict);
	write_markdown(out, totals);
	fputs("\n\n| Function | | Change | Noise | Of all | Base | New "
	      "|\n|---|---|--:|--:|--:|--:|--:|\n",
	      out);
	for (size_t i = 0; i < rows_shown(difference, most); i++) {
		const struct change *change = &difference->changes[i];

		fputs("| ", out);
		write_code(out, change->name);
		fprintf(out, "%s | %s | %s%s | %s | %+.1f%% | %s | %s |\n",
			change->with_callees ? " with callees" : "",
			change->fails ? "**fails**" : verdict_of(change),
			change->growth > 0 ? "+" : "", amount(difference, change->growth).text,
			amount(difference, change->margin).text,
			percent_of_base(difference, change), amount(difference, change->base).text,
			amount(difference, change->new).text);
	}
	list_notes(difference, &notes);
	for (size_t i = 0; i < notes.count; i++) {
		fputc('\n', out);
		write_markdown(out, notes.values[i]);
		fputc('\n', out);
	}
}

static void add_change(struct json_object *object, const struct difference *difference,
		       const struct change *change)
{
	json_set_text(object, "name", change->name);
	json_set_bool(object, "with_callees", change->with_callees);
	json_set_real(object, "base", change->base);
	json_set_real(object, "new", change->new);
	json_set_real(object, "change", change->growth);
	json_set_real(object, "noise", change->margin);
	json_set_real(object, "percent", percent_of_base(difference, change));
	json_set_text(object, "verdict", verdict_of(change));
	json_set_bool(object, "fails", change->fails);
}

void difference_write_json(FILE *out, const struct difference *difference, size_t most)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());
	AUTO(words_free) struct words notes = {};

	json_set_count(root, "version", DIFF_VERSION);
	json_set_text(root, "event", difference->event);
	json_set_text(root, "unit", difference->is_time ? "nanoseconds" : "count");
	for (int side = 0; side < SIDES; side++) {
		struct json_object *object = json_set_object(root, sides[side]);

		json_set_count(object, "profiles", difference->counts[side]);
		json_set_real(object, "value", difference->totals[side]);
	}
	json_set_real(root, "machine_factor", difference->factor);
	json_set_bool(root, "machine_differs", difference->machine_differs);
	json_set_real(root, "fail_above", 100 * difference->limit);
	json_set_bool(root, "failed", difference->failures);

	struct json_object *texts = json_set_array(root, "notes");
	struct json_object *functions = json_set_array(root, "functions");

	list_notes(difference, &notes);
	for (size_t i = 0; i < notes.count; i++)
		json_object_array_add(texts, json_text(notes.values[i]));
	for (size_t i = 0; i < rows_shown(difference, most); i++)
		add_change(json_append_object(functions), difference, &difference->changes[i]);
	fprintf(out, "%s\n", json_render(root, true));
}

void difference_write_svg(FILE *out, const struct difference *difference)
{
	AUTO(paths_free) struct paths paths = {};
	AUTO_FREE char *title = describe_totals(difference);

	for (int side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < difference->counts[side]; i++)
			paths_add_side(&paths, &difference->profiles[side][i], side == SIDE_BASE,
				       1 / difference->factors[side][i] /
					       (double)difference->counts[side]);
	}
	paths_sort(&paths);
	flame_graph_write(out, &(struct flame_graph){ title, difference->is_time, true }, &paths);
}
