/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the recorder and its agent both know of a store. It outlasts an agent that dies. */
#pragma once

#include <errno.h>
#include <stdatomic.h>

#include "base/util.h"

enum store_role {
	STORE_CACHE,
	STORE_BUNDLE,
	STORE_ROLES
};

/* Why a file was left out of a store. Any other errno value is that of a failed write. */
enum omission {
	OMITTED_OVER_LIMIT = E2BIG,
	OMITTED_UNREADABLE = ESTALE, /* gone, changed or malformed */
	OMITTED_DENIED = ENOKEY,
	OMITTED_NO_ANSWER = ETIME,
};

struct store_state {
	atomic_ullong files, bytes; /* added */
	atomic_uint users;	    /* threads that are using its file system */
	atomic_bool stalled;	    /* one of them has waited for too long */
};

/* Whether a store may be used. It may again once all that waited for it have gone on. */
static inline bool store_answers(struct store_state *state)
{
	if (state->stalled && !state->users)
		state->stalled = false;
	return !state->stalled;
}

/* Counts this thread as a user until the end of the block. */
#define USING_STORE(state)                                                                         \
	AUTO(store_leave) struct store_state *using_ [[maybe_unused]] = store_enter(state)

static inline struct store_state *store_enter(struct store_state *state)
{
	state->users++;
	return state;
}

static inline void store_leave(struct store_state **state)
{
	(*state)->users--;
}
