/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Says what will spoil a recording's profile, with the remedy. */
#pragma once

#include "record/recording.h"

void print_remarks(const struct recording *recording);
