// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The tracepoint set, for kernels that can type any address. Even code that never runs takes the
 * verifier time, so what pid namespaces need is left to nested.bpf.c.
 */
#define HAVE_TYPED_LOADS
#define IS_NESTED false
#include "tracepoint.h"
