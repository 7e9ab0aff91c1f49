// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/progress.h"

static thread_local atomic_ullong *own_counter;

void progress_report_to(atomic_ullong *counter)
{
	own_counter = counter;
}

void progress_note(void)
{
	if (own_counter)
		++*own_counter;
}
