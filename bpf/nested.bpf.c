// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tracepoint set with typed loads, for a recorder in any pid namespace. */
#define HAVE_TYPED_LOADS
#include "tracepoint.h"
