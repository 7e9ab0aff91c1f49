/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Cleanup attributes, allocation, and the arithmetic that every layer uses. */
#pragma once

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KIB (1024ULL)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define CACHE_LINE 64

#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define AUTO(function) __attribute__((cleanup(function)))
#define AUTO_FREE AUTO(cleanup_free)
#define AUTO_CLOSE AUTO(close_fd)
#define AUTO_FCLOSE AUTO(cleanup_fclose)
#define AUTO_CLOSEDIR AUTO(cleanup_closedir)

static inline void cleanup_free(void *pointer)
{
	free(*(void **)pointer);
}

/* Closes *fd if it is open, and marks it closed. */
static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline void cleanup_fclose(FILE **file)
{
	if (*file)
		fclose(*file);
}

static inline void cleanup_closedir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}

/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Moves a value out of a variable that has a cleanup attribute. */
#define TAKE(variable, empty)                                                                      \
	({                                                                                         \
		auto taken_ = (variable);                                                          \
		(variable) = (empty);                                                              \
		taken_;                                                                            \
	})
#define TAKE_PTR(variable) TAKE(variable, nullptr)
#define TAKE_FD(variable) TAKE(variable, -1)

/*
 * Returns the result of an allocation, or ends the program if there is none. A recording is
 * readable at every moment, so nothing is gained by unwinding. Sizes that come from input are
 * checked against a limit before they are allocated.
 */
void *must(void *allocation) __attribute__((returns_nonnull));

#define NEW(type) ((type *)must(calloc(1, sizeof(type))))
#define NEW_ARRAY(type, count) ((type *)must(calloc(MAX(count, 1), sizeof(type))))

/* Adds a zeroed element to an array that only this macro has grown, and points at it. */
#define APPEND(array, count)                                                                       \
	((array) = array_grow((array), (count), sizeof(typeof(*(array)))), &(array)[(count)++])
void *array_grow(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b)
		a = TAKE(b, a % b);
	return a;
}

/* Has the CPU fetch memory that will soon be read here and there. */
static inline void prefetch(const void *start, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE)
		__builtin_prefetch((const char *)start + at);
}

/* A newly allocated, formatted string. */
char *format(const char *pattern, ...) PRINTF(1) __attribute__((returns_nonnull));
