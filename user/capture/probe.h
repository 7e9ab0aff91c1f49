/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Runs bpf/start.bpf.c. */
#pragma once

#include "base/error.h"
#include "ring.h"

/* Fills in the answers. */
[[nodiscard]] struct error *probe_kernel(struct ring_probe *probe);
