// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/table_output.h"

#include <ctype.h>

#include "base/json.h"
#include "model/id.h"

#define REPORT_VERSION 1
#define COLUMNS 80
#define BINARY_COLUMNS 16

static const char *const titles[] = { "FUNCTION", "LINE", "BINARY", "PROCESS", "THREAD", "CALLER" };
static const char *const keys[] = { "functions", "lines",   "binaries",
				    "processes", "threads", "callers" };

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static const char *skip_characters(const char *text, int count)
{
	for (; *text && (count || !starts_character(*text)); text++)
		count -= starts_character(*text);
	return text;
}

void write_cell(FILE *out, const char *text, int width, bool pads)
{
	const int dots = 2, head = (width - dots) / 2;
	int length = 0;

	for (const char *at = text; *at; at++)
		length += starts_character(*at);
	if (length <= width)
		fprintf(out, "%s%*s", text, pads ? width - length : 0, "");
	else
		fprintf(out, "%.*s..%s", (int)(skip_characters(text, head) - text), text,
			skip_characters(text, length - (width - dots - head)));
}

void write_wrapped(FILE *out, const char *text)
{
	for (int indent = 0; *text; indent = 2) {
		size_t size = strlen(text), room = COLUMNS - indent;
		const char *space = size > room ? memrchr(text, ' ', room + 1) : nullptr;

		size = space ? (size_t)(space - text) : size;
		fprintf(out, "%*s%.*s\n", indent, "", (int)size, text);
		text += size + !!space;
	}
}

static const struct profile_binary *binary_of(const struct profile *profile, const struct row *row)
{
	return row->key.binary ? &profile->binaries[row->key.binary - 1] : nullptr;
}

static char *describe(const struct table *table, const struct profile *profile,
		      const struct row *row)
{
	const struct row_key *key = &row->key;
	const char *name = profile_text(profile, key->name);

	if (table->grouping == BY_BINARY)
		return format("%s", profile_text(profile, binary_of(profile, row)->path));
	if (table->grouping == BY_PROCESS || table->grouping == BY_THREAD)
		return format("%-7u %s", table->grouping == BY_THREAD ? key->tid : key->pid, name);
	if (key->file)
		return format("%s:%u %s", basename(profile_text(profile, key->file)), key->line,
			      name);
	return format("%s%s", *name ? name : "[no caller]", key->is_inlined ? " (inlined)" : "");
}

static bool shows_binaries(const struct table *table)
{
	return table->grouping <= BY_LINE || table->grouping == BY_CALLER;
}

static void write_names(FILE *out, const struct table *table, int used, const char *name,
			const char *binary)
{
	write_cell(out, name, COLUMNS - used - shows_binaries(table) * (BINARY_COLUMNS + 2),
		   shows_binaries(table));
	if (shows_binaries(table)) {
		fputs("  ", out);
		write_cell(out, binary, BINARY_COLUMNS, false);
	}
	fputc('\n', out);
}

static void write_row(FILE *out, const struct table *table, const struct profile *profile,
		      const struct row *row)
{
	const struct profile_binary *binary = binary_of(profile, row);
	AUTO_FREE char *name = describe(table, profile, row);
	double scale = 100 / table->whole.value;
	int used =
		fprintf(out, "%6.2f%% %6.2f%% ", scale * row->self.value, scale * row->total.value);

	if (table->has_waits)
		used += fprintf(out, "%6.1f%% %6.1f%% ", scale * row->blocked,
				scale * row->runnable);
	used += fprintf(out, " ");
	write_names(out, table, used, name, binary ? profile_text(profile, binary->label) : "");
}

/* Nearly every wait passes through the same functions of the kernel. */
static bool is_shown(const struct table *table, const struct profile *profile,
		     const struct row *row)
{
	return !table->has_waits || table->grouping > BY_LINE ||
	       binary_of(profile, row)->kind != CODE_KERNEL ||
	       (row->self.value > 0 && row->blocked + row->runnable < row->self.value);
}

void table_write_text(FILE *out, const struct table *table, const struct profile *profile,
		      size_t most)
{
	AUTO_FREE char *head = format("%.0f samples, %s of %s", table->whole.samples,
				      value_text(profile->is_time, table->whole.value).text,
				      profile->event ?: "an unknown event");
	size_t shown = 0, at = 0;

	write_wrapped(out, head);
	fputc('\n', out);
	write_names(out, table,
		    fprintf(out, "   SELF   TOTAL %s ", table->has_waits ? "BLOCKED  QUEUED " : ""),
		    titles[table->grouping], "BINARY");
	for (; at < table->count && shown < most; at++) {
		if (is_shown(table, profile, &table->rows[at]) && ++shown)
			write_row(out, table, profile, &table->rows[at]);
	}
	if (at < table->count)
		fprintf(out, "%zu more; --top 0 shows all\n", table->count - at);
	for (size_t i = 0; i < profile->notes.count; i++) {
		AUTO_FREE char *note = text_escape(profile->notes.values[i]);

		fputs(i ? "" : "\n", out);
		note[0] = (char)toupper(note[0]);
		write_wrapped(out, note);
	}
}

static void add_weight(struct json_object *object, const char *key, struct weight weight,
		       double whole)
{
	struct json_object *part = json_set_object(object, key);

	json_set_count(part, "samples", (uint64_t)weight.samples);
	json_set_count(part, "value", (uint64_t)weight.value);
	json_set_real(part, "share", weight.value / whole);
}

static struct json_object *row_json(const struct table *table, const struct profile *profile,
				    const struct row *row)
{
	static const char *const kinds[] = { "user", "kernel", "jit" };
	const struct profile_binary *binary = binary_of(profile, row);
	struct json_object *object = must(json_object_new_object());
	const struct row_key *key = &row->key;

	if (table->grouping != BY_BINARY)
		json_set_text(object, "name",
			      key->name ? profile_text(profile, key->name) : nullptr);
	if (table->grouping == BY_FUNCTION || table->grouping == BY_CALLER)
		json_set_bool(object, "inlined", key->is_inlined);
	if (table->grouping == BY_LINE) {
		json_set_text(object, "file",
			      key->file ? profile_text(profile, key->file) : nullptr);
		json_set_count(object, "line", key->line);
	}
	if (binary) {
		json_set_text(object, "binary", profile_text(profile, binary->path));
		json_set_text(object, "id", binary->id.size ? id_text(&binary->id).text : nullptr);
		json_set_text(object, "kind", kinds[binary->kind]);
	}
	if (table->grouping == BY_PROCESS || table->grouping == BY_THREAD)
		json_set_count(object, "pid", key->pid);
	if (table->grouping == BY_THREAD)
		json_set_count(object, "tid", key->tid);
	add_weight(object, "self", row->self, table->whole.value);
	add_weight(object, "total", row->total, table->whole.value);
	json_set_count(object, "blocked", (uint64_t)row->blocked);
	json_set_count(object, "runnable", (uint64_t)row->runnable);
	return object;
}

void table_write_json(FILE *out, const struct table *table, const struct profile *profile,
		      size_t most)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());

	json_set_count(root, "version", REPORT_VERSION);
	json_set_text(root, "event", profile->event);
	json_set_text(root, "unit", profile->is_time ? "nanoseconds" : "count");
	json_set_count(root, "samples", (uint64_t)table->whole.samples);
	json_set_count(root, "value", (uint64_t)table->whole.value);

	struct json_object *notes = json_set_array(root, "notes");

	for (size_t i = 0; i < profile->notes.count; i++)
		json_object_array_add(notes, json_text(profile->notes.values[i]));

	/* The rows follow one by one, so that memory does not grow with their number. */
	const char *head = json_render(root, false);

	fprintf(out, "%.*s,\"%s\":[", (int)strlen(head) - 1, head, keys[table->grouping]);
	for (size_t i = 0; i < MIN(table->count, most); i++) {
		AUTO_JSON struct json_object *row = row_json(table, profile, &table->rows[i]);

		fprintf(out, "%s\n%s", i ? "," : "", json_render(row, false));
	}
	fputs("\n]}\n", out);
}
