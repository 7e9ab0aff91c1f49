/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a recording's summary says of its stacks. */
#pragma once

#include "base/json.h"
#include "record/recording.h"

void stack_summary_add(struct json_object *root, struct recording *recording);
void stack_summary_print(struct recording *recording);
