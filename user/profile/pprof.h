/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* pprof's format: a gzipped protocol buffer that has all its names inside. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "profile/profile.h"

#define PPROF_THREAD_LABEL "thread"
#define PPROF_STATE_LABEL "state"
#define PPROF_TIME_UNIT "nanoseconds"
#define PPROF_COUNT_TYPE "samples"
#define PPROF_STATES { "running", "blocked", "runnable" }
#define GZIP_WINDOW (15 + 16)

/* It adds to the profile's texts. */
void pprof_write(FILE *out, struct profile *profile);

[[nodiscard]] struct error *pprof_read(struct profile *profile, const struct buffer *gzipped);
