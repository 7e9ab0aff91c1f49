// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tracepoint set, for kernels that can type any address. */
#define HAVE_TYPED_LOADS
#include "tracepoint.h"
