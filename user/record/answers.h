/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a recording waits for before it can write: ids, rules, and the names of generated code. */
#pragma once

#include "record/recording.h"

/* Takes in what the agent and the rule server have answered. Returns when to do that again. */
uint64_t take_answers(struct recording *recording, uint64_t drained);

/* The time of the oldest sample that waits for rules, or NEVER. */
uint64_t oldest_deferred(const struct recording *recording);

/* Waits until all that was taken is written, and returns whether that came before the deadline. */
bool settle(struct recording *recording, uint64_t deadline);

/* The same for the last time, and until a signal says not to. */
void settle_for_good(struct recording *recording);
