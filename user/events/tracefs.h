/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Tracepoints, as tracefs describes them. */
#pragma once

#include <glob.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/event.h"

/* Finds the `id` file of each tracepoint that matches two shell patterns. Free them in any case. */
[[nodiscard]] struct error *tracefs_find(const char *system, const char *name, glob_t *ids);

/* Makes an event that of such a file. */
void tracefs_bind(const char *id_path, struct event *event);

/* Adds perf's tracing data, by which readers print fields, if any event is a tracepoint. */
void tracefs_describe(const struct event_list *events, struct buffer *out);
