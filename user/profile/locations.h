/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Names the locations of a profile, each once, and binary by binary. */
#pragma once

#include "profile/modules.h"

/* Gives the profile's binaries their labels, and its locations their frames. */
void name_locations(struct modules *modules, struct finder *finder, enum detail detail);
