/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Copies of binaries' CFI, made when they are mapped, for a sample may come after they are gone. */
#pragma once

#include "agent/fill_store.h"
#include "agent/locate.h"

struct cfi_copies;

struct cfi_copies *cfi_copies_create(const struct stores *stores);

/* Returns the key of a binary that has been looked for, and has its CFI at hand if it can. */
uint64_t cfi_copies_prepare(struct cfi_copies *copies, const struct request *request,
			    const struct located *located);

/* The same for a vdso that only the process has. */
uint64_t cfi_copies_prepare_vdso(struct cfi_copies *copies, const struct request *request);

/* A descriptor for the CFI of `request->cfi_key`, or -1. */
int cfi_copies_open(struct cfi_copies *copies, const struct request *request);
