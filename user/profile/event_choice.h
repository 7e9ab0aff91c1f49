/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which events of a recording a profile is made of. */
#pragma once

#include "base/error.h"
#include "model/event.h"
#include "profile/profile.h"
#include "profile/selection.h"

enum event_use {
	EVENT_UNUSED,
	EVENT_RUNS,
	EVENT_WAITS,
	EVENT_ONLY_COUNTED, /* its samples show which threads ran */
};

/* Fills in the use of each event, and the profile's event and unit. */
[[nodiscard]] struct error *choose_events(const struct event_list *events,
					  const struct selection *selection, enum event_use *uses,
					  struct profile *profile);
