/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The hook sets, as bpftool embeds them. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/skel_internal.h>

#include "base/util.h"
#include "capture/verifier_log.h"
#include "ring.h"
#include "wait_record.h"

/*
 * The bpftool of some stable kernels (Debian 12's, for one) passes these three a count of entries
 * after the size, which libbpf does not take. It is always 1, so both forms mean the same.
 */
#define SKIP_COUNT(count, ...) __VA_ARGS__
#define KEEP_ALL(...) __VA_ARGS__
#define THIRD(a, b, c, ...) c
#define FOURTH(a, b, c, d, ...) d
#define skel_free_map_data(data, address, size, ...) skel_free_map_data(data, address, size)
#define skel_prep_map_data(value, size, ...)                                                       \
	skel_prep_map_data(value, size, THIRD(__VA_ARGS__, SKIP_COUNT, KEEP_ALL, )(__VA_ARGS__))
#define skel_finalize_map_data(value, size, ...)                                                   \
	skel_finalize_map_data(value, size,                                                        \
			       FOURTH(__VA_ARGS__, SKIP_COUNT, KEEP_ALL, )(__VA_ARGS__))

#include "fentry.skel.h"
#include "nested.skel.h"
#include "poll.skel.h"
#include "start.skel.h"
#include "switch.skel.h"
#include "tracepoint.skel.h"
#include "untyped.skel.h"

/* Returns 0 or a negated errno. */
#define LOAD_SKELETON(name, skeleton)                                                              \
	({                                                                                         \
		AUTO_FREE char *log = verifier_log_request(&(skeleton)->ctx);                      \
		int failure = name##_hooks__load(skeleton);                                        \
                                                                                                   \
		if (failure)                                                                       \
			verifier_log_show(log);                                                    \
		failure;                                                                           \
	})
