/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The perf that is installed, which reads what bidrec records. */
#pragma once

#include "base/error.h"

/* The first program of this name in $PATH that is not bidrec itself, newly allocated, or NULL. */
char *find_program(const char *name);

#define perf_find() find_program("perf")

/* Whether it reads compressed records. One that does not drops them, and says nothing. */
bool perf_reads_zstd(const char *path);
