// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/flame_graph.h"

#include <math.h>

#define WIDTH 1200
#define MARGIN 10
#define ROW 17
#define HEAD 74
#define LETTER_WIDTH 7.3
#define NARROWEST 0.0001 /* of the whole */

static const char script[] = {
#embed "flame_graph.js" suffix(, 0)
};

/* A frame whose paths are still being added up. */
struct open_frame {
	double start, value, base, waiting;
};

struct drawing {
	FILE *out; /* NULL while the height is measured */
	const struct flame_graph *graph;
	const struct paths *paths;
	struct open_frame all, *open;
	size_t rows;
};

static void write_escaped(FILE *out, const char *text, size_t size)
{
	for (const char *at = text; at < text + size; at++) {
		/* XML has no U+FFFE or U+FFFF. */
		if (!strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3))
			at += fprintf(out, "?") + 1;
		else if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc_unlocked(*at, out);
	}
}

static void write_colour(const struct drawing *drawing, const struct open_frame *frame,
			 enum frame_kind kind, const char *name)
{
	static const int hues[] = { 8, 48, 125, 0, 218, 280 }, spreads[] = { 26, 8, 25, 0, 0, 0 };
	double growth = (frame->value - frame->base) / MAX(frame->value, frame->base);
	uint64_t hash = hash_bytes(0, name, strlen(name));
	bool waits = frame->waiting > frame->value / 2 && kind < FRAME_TASK;

	if (drawing->graph->is_difference)
		fprintf(drawing->out, "hsl(%d,85%%,%.0f%%)", growth > 0 ? 0 : 220,
			94 - 40 * MIN(2 * fabs(growth), 1));
	else if (waits)
		fprintf(drawing->out, "hsl(%d,60%%,%d%%)", kind == FRAME_KERNEL ? 185 : 205,
			70 + (int)(hash % 10));
	else
		fprintf(drawing->out, "hsl(%d,%d%%,%d%%)",
			hues[kind] + (int)(hash % (spreads[kind] + 1)),
			kind == FRAME_TASK  ? 0
			: kind == FRAME_JIT ? 55
					    : 85,
			(kind == FRAME_TASK ? 76 : 62) + (int)(hash >> 32 & 7));
}

static void write_label(FILE *out, const char *name, double width)
{
	size_t room = (size_t)MAX((width - 6) / LETTER_WIDTH, 0), size = strlen(name);

	if (size > room) {
		size = room > 3 ? room - 2 : 0;
		while (size && (name[size] & 0xc0) == 0x80)
			size--;
	}
	write_escaped(out, name, size);
	fputs(size && name[size] ? ".." : "", out);
}

static void draw(struct drawing *drawing, const struct open_frame *frame, size_t row,
		 enum frame_kind kind, const char *name)
{
	static const char *const classes[] = { "user", "kernel",  "jit",
					       "task", "blocked", "runnable" };
	double share = frame->value / drawing->all.value, from = frame->start / drawing->all.value;
	double x = MARGIN + from * (WIDTH - 2 * MARGIN), width = share * (WIDTH - 2 * MARGIN);
	bool is_time = drawing->graph->is_time;
	FILE *out = drawing->out;

	if (!(share >= NARROWEST))
		return;
	drawing->rows = MAX(drawing->rows, row + 1);
	if (!out)
		return;

	size_t y = HEAD + row * ROW;

	fprintf(out, "<g class='%s' data-at='%.7f %.7f %zu'><title>", classes[kind], from, share,
		row);
	write_escaped(out, name, strlen(name));
	fprintf(out, " (%s, %.2f%%", value_text(is_time, frame->value).text, 100 * share);
	if (drawing->graph->is_difference)
		fprintf(out, "; was %s", value_text(is_time, frame->base).text);
	fprintf(out, ")</title><rect x='%.2f' y='%zu' width='%.2f' height='%d' fill='", x, y, width,
		ROW - 1);
	write_colour(drawing, frame, kind, name);
	fprintf(out, "'/><text x='%.2f' y='%zu'>", x + 3, y + ROW - 5);
	write_label(out, name, width);
	fputs("</text></g>\n", out);
}

static void add_path(struct open_frame *frame, const struct path *path)
{
	frame->value += path->value;
	frame->base += path->base;
	frame->waiting += path->waiting;
}

/* A frame ends with the last path that starts as it does. */
static void draw_all(struct drawing *drawing)
{
	const struct paths *paths = drawing->paths;
	double position = 0;

	draw(drawing, &drawing->all, 0, FRAME_TASK, "all");
	for (size_t i = 0, shared = 0; i < paths->count; i++) {
		const struct path *path = &paths->all[i],
				  *next = i + 1 < paths->count ? path + 1 : nullptr;

		for (size_t j = 0; j < path->count; j++) {
			if (j >= shared)
				drawing->open[j] = (struct open_frame){ position };
			add_path(&drawing->open[j], path);
		}
		position += path->value;
		for (shared = 0; next && shared < MIN(path->count, next->count) &&
				 path->labels[shared] == next->labels[shared];)
			shared++;
		for (size_t j = shared; j < path->count; j++)
			draw(drawing, &drawing->open[j], j + 1, paths_kind(paths, path->labels[j]),
			     paths_name(paths, path->labels[j]));
	}
}

static void write_head(const struct drawing *drawing, size_t height)
{
	const struct flame_graph *graph = drawing->graph;
	FILE *out = drawing->out;

	fprintf(out,
		"<?xml version='1.0' encoding='UTF-8'?>\n<svg xmlns='http://www.w3.org/2000/svg' "
		"width='%d' height='%zu' viewBox='0 0 %d %zu' font-family='monospace' "
		"font-size='12'>\n"
		"<style>g g{cursor:pointer} g text{pointer-events:none} g g:hover rect{stroke:#000}"
		" .found rect{fill:#e040fb} .below{opacity:.5} .hidden{display:none}</style>\n"
		"<rect width='100%%' height='100%%' fill='#fff'/>\n<text x='%d' y='22' "
		"font-size='16'>",
		WIDTH, height, WIDTH, height, MARGIN);
	write_escaped(out, graph->title, strlen(graph->title));
	fprintf(out,
		"</text>\n<text x='%d' y='44' fill='#555'>%s. Click to zoom.</text>\n"
		"<foreignObject x='%d' y='6' width='250' height='28'><input id='search' "
		"xmlns='http://www.w3.org/1999/xhtml' placeholder='Search' style='width:236px'/>"
		"</foreignObject>\n<text id='matched' x='%d' y='48' text-anchor='end'></text>\n"
		"<text id='details' x='%d' y='64'></text>\n<g id='frames'>\n",
		MARGIN,
		graph->is_difference ? "Widths are new. Red grew, and blue shrank"
		: drawing->all.waiting > 0
			? "Orange runs, yellow is kernel, green is JIT, blue waits"
			: "Orange is user code, yellow is kernel, green is JIT",
		WIDTH - MARGIN - 250, WIDTH - MARGIN, MARGIN);
}

void flame_graph_write(FILE *out, const struct flame_graph *graph, const struct paths *paths)
{
	struct drawing drawing = { nullptr, graph, paths };
	size_t deepest = 0;

	for (size_t i = 0; i < paths->count; i++) {
		add_path(&drawing.all, &paths->all[i]);
		deepest = MAX(deepest, paths->all[i].count);
	}
	drawing.open = NEW_ARRAY(struct open_frame, deepest);
	draw_all(&drawing);
	drawing.out = out;
	write_head(&drawing, HEAD + drawing.rows * ROW + MARGIN);
	draw_all(&drawing);
	fprintf(out,
		"</g>\n<script><![CDATA[\nconst margin = %d, span = %d, letter = "
		"%.1f;\n%s]]></script>\n</svg>\n",
		MARGIN, WIDTH - 2 * MARGIN, LETTER_WIDTH, script);
	free(drawing.open);
}
