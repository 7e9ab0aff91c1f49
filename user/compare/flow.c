// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "compare/flow.h"

static const struct {
	const char *key, *title;
} flow_names[FLOWS] = {
	{ "bare", "bare" },
	{ "bidrec", "bidrec" },
	{ "perf", "perf record" },
	{ "pipe_inject", "perf record -o - | inject -b" },
	{ "then_inject", "perf record -B; inject -b" },
	{ "fastest", "perf record --buildid-mmap -BNz" },
};

const char *flow_key(enum flow flow)
{
	return flow_names[flow].key;
}

const char *flow_title(enum flow flow)
{
	return flow_names[flow].title;
}
