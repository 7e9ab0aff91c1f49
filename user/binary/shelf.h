/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Files held open from when they are mapped until a sample shows that they are needed, so that
 * deleting them in between loses nothing. Any thread may use it.
 */
#pragma once

#include "binary/locate.h"

struct shelf;

struct shelf *shelf_create(void);

/* Takes over the file. When the shelf is full, the oldest is dropped. */
void shelf_put(struct shelf *shelf, uint64_t token, struct located *located);

/* Moves a file off the shelf. If it is not there, located->fd is -1. */
void shelf_take(struct shelf *shelf, uint64_t token, struct located *located);
