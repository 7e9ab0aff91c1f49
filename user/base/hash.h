/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A fast hash of bytes. It is no defence against someone who wants a collision. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An earlier result as the seed chains two runs of bytes. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

#define hash_words(seed, ...)                                                                      \
	hash_bytes(seed, (const uint64_t[]){ __VA_ARGS__ },                                        \
		   sizeof((const uint64_t[]){ __VA_ARGS__ }))

/* The high bits of a number times this are a hash of it. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* For uthash, whose own function takes a byte at a time. */
static inline unsigned hash_key(const void *key, size_t size)
{
	uint32_t number;

	if (size != sizeof(number))
		return (unsigned)hash_bytes(0, key, size);
	memcpy(&number, key, sizeof(number));
	return number * GOLDEN_RATIO >> 32;
}

#define HASH_FUNCTION(key, size, result) ((result) = hash_key(key, size))
#include <uthash.h>

/* Every process has a table of its threads, and most have one thread. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS 4U
#define HASH_INITIAL_NUM_BUCKETS_LOG2 2U
