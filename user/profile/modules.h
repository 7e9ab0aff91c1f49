/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The modules of a recording, and the instructions in them that its stacks have. */
#pragma once

#include "model/address_space.h"
#include "profile/profile.h"
#include "symbols/naming.h"

#define RECENT_LOCATIONS 16384

/* Each is the profile's binary of the same number. */
struct numbered_module {
	struct module module;
	uint32_t number;
	enum lack lack;
};

struct location_key {
	uint64_t offset, module;
};

/* Set the first member; the rest starts zeroed. */
struct modules {
	struct profile *profile;
	struct interner keys, locations;
	struct numbered_module **all; /* grown by APPEND */
	size_t count;
	struct numbered_module *kernel, *unknown;
	struct {
		struct location_key key;
		uint32_t number; /* plus 1 */
	} recent[RECENT_LOCATIONS];
};

void modules_free(struct modules *modules);

/* The module of a mapping that has its id. */
struct numbered_module *modules_get(struct modules *modules, uint32_t pid,
				    const struct mapping *mapping);

/* The number of an address's location. `region` is the one that it is in, or NULL. */
uint32_t modules_locate(struct modules *modules, uint32_t pid, const struct region *region,
			uint64_t address, bool in_kernel);
