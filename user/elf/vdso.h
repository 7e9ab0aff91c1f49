/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* This process's vdso, which is that of every process of the same ABI. */
#pragma once

#include "model/id.h"

/* A memfd with its image, or -1. */
int vdso_copy(void);

struct build_id vdso_id(void);
