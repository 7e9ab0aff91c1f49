/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Gives each mapped file its id, and has it stored once a sample can need it. */
#pragma once

#include "agent/lookup.h"

struct resolver;

/* With `whole_machine`, what was running before is mostly idle, and is not copied in advance. */
[[nodiscard]] struct error *resolver_create(const struct agent_settings *settings,
					    bool whole_machine, struct resolver **resolver);
void resolver_destroy(struct resolver *resolver);
struct client *resolver_client(struct resolver *resolver);

/*
 * The binary of a mapping, with a reference for the caller, or NULL if it cannot have one. Its
 * outcome stays pending until resolver_advance() has the answer. It can be stored only if `runs`:
 * if its code is run, and it is not merely read.
 */
struct binary *resolver_get(struct resolver *resolver, const struct task_event *event, bool runs);

/*
 * Takes in the agent's answers. Every mapping up to `drained` has been passed to resolver_get().
 * Returns when it should be called again, or NEVER.
 */
uint64_t resolver_advance(struct resolver *resolver, uint64_t drained);

/* For others who call the agent: a request's token, and what each store did not get of a file. */
uint64_t resolver_new_token(struct resolver *resolver);
void resolver_note_omissions(struct resolver *resolver, const char *path,
			     const struct entry_omissions *omitted);

/* Forgets binaries that have long been out of use. */
void resolver_tidy(struct resolver *resolver);

/* Grows with each file that is new, or may have changed by what its source says. */
uint64_t resolver_activity(const struct resolver *resolver);

/* Grows whenever an outcome stops being pending. */
uint64_t resolver_conclusions(const struct resolver *resolver);

/* Whether a binary that was stored from this path has no more names than those that it exports. */
bool resolver_is_stripped(const struct resolver *resolver, const char *path);

const struct omissions *resolver_omissions(const struct resolver *resolver, enum store_role role);
