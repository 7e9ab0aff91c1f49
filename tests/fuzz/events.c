// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The argument of -e. */
#include "events/syntax.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = strndup((const char *)data, size);
	AUTO(event_list_free) struct event_list list = {};
	struct error *error = events_parse(&list, text, "tests/unit/pmus");

	assert(error || list.count);
	for (size_t i = 0; !error && i < list.count; i++)
		assert(list.events[i].name && list.events[i].leader <= i);
	error_destroy(error);
	return 0;
}
