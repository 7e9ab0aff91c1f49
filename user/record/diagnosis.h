/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What this machine lets bidrec do, found by trying. */
#pragma once

#include "record/settings.h"

struct finding {
	const char *key, *title;
	char *problem; /* the cause and the remedy; NULL if it works */
};

struct diagnosis {
	struct finding *findings; /* grown by APPEND */
	size_t count;
	bool can_record;
	enum source_kind source; /* the one that a recording would use */
};

void diagnose(struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);
