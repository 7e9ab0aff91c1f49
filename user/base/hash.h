/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A fast hash of bytes. It is no defence against someone who wants a collision. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* An earlier result as the seed chains two runs of bytes. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

#define hash_words(seed, ...)                                                                      \
	hash_bytes(seed, (const uint64_t[]){ __VA_ARGS__ },                                        \
		   sizeof((const uint64_t[]){ __VA_ARGS__ }))
