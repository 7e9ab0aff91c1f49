// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tracepoint set for kernels that cannot: each load is a call to a helper. */
#include "tracepoint.h"
