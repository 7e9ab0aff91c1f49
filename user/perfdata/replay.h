/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns a recording, whose records are in order only from round to round, into a stream. */
#pragma once

#include "perfdata/reader.h"

/* The most that is held back for sorting. Past it, order is kept only within each such part. */
#define REPLAY_LIMIT (256 * MIB)

/* Without `take_sample`, samples are skipped. What came before any damage is passed on. */
[[nodiscard]] struct error *replay(struct reader *reader, const struct consumer *consumer);
