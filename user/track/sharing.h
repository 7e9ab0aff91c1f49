/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether a mapping that one process makes is another's too, as after clone(CLONE_VM). */
#pragma once

#include "model/processes.h"

enum sharing {
	SEPARATE,
	SHARED,
	UNKNOWABLE, /* one has ended or called exec since, and no source said */
};

/* For two processes of one ring of sharers, as of `time`. */
enum sharing sharing_of(struct process *process, struct process *other, uint64_t time);

/* Puts a process that was already running among its parent's sharers, if it is one. */
void sharing_discover(struct processes *processes, uint32_t pid);
