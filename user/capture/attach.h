/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Opens events on a target, so that no thread is missed and none is sampled twice. */
#pragma once

#include "capture/sampler.h"
#include "target/target.h"

/*
 * `settings` comes with its CPUs, rings and filter program, if there is one, and the target decides
 * the rest. With `whole_processes`, chosen threads stand for their processes. On return
 * `settings->filter_fd` tells whether the filter is in use.
 */
[[nodiscard]] struct error *attach(struct target *target, struct event_list *events,
				   bool whole_processes, struct sampler_settings *settings,
				   struct sampler **sampler);
