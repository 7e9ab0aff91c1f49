/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Chooses the id that a binary is recorded under. Readers take the store's entry for an id on
 * trust, so that is the binary's own only if the entry, now and later, has the binary's names.
 */
#pragma once

#include "agent/fill_store.h"

/* Fills in all of the reply but its token. It may store the binary, under an id that it derives. */
void identify(const struct stores *stores, const struct request *request, struct located *located,
	      struct reply *reply);
