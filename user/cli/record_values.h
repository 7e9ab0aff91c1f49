/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turns the values of record's options into its settings, a struct record_settings. */
#pragma once

#include "base/error.h"

#define RECORD_VALUE(name) [[nodiscard]] struct error *set_##name(void *settings, const char *value)

RECORD_VALUE(pids);
RECORD_VALUE(tids);
RECORD_VALUE(cgroups);
RECORD_VALUE(run_as);
RECORD_VALUE(source);
RECORD_VALUE(events);
RECORD_VALUE(filter);
RECORD_VALUE(exclude_self);
RECORD_VALUE(exact_waits);
RECORD_VALUE(raw);
RECORD_VALUE(data);
RECORD_VALUE(physical);
RECORD_VALUE(data_page);
RECORD_VALUE(code_page);
RECORD_VALUE(weight);
RECORD_VALUE(period_field);
RECORD_VALUE(interrupted_registers);
RECORD_VALUE(user_registers);
RECORD_VALUE(frequency);
RECORD_VALUE(period);
RECORD_VALUE(call_graph);
RECORD_VALUE(any_branch);
RECORD_VALUE(branch_filter);
RECORD_VALUE(clock);
RECORD_VALUE(ring_size);
RECORD_VALUE(delay);
RECORD_VALUE(duration);
RECORD_VALUE(level);
RECORD_VALUE(no_compress);
RECORD_VALUE(flush_size);
RECORD_VALUE(backlog_limit);
RECORD_VALUE(max_size);
RECORD_VALUE(switch_output);
RECORD_VALUE(max_files);
RECORD_VALUE(threads);
RECORD_VALUE(store_limit);
RECORD_VALUE(quiet);
RECORD_VALUE(verbose);

void unset_branches(void *settings);
void unset_level(void *settings);
void unset_switch_output(void *settings);
void unset_threads(void *settings);
void unset_log_level(void *settings);
