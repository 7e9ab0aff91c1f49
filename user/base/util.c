// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/util.h"

#include <stdarg.h>
#include <string.h>

#include "base/error.h"

void *must(void *allocation)
{
	if (!allocation) {
		fputs("bidrec: out of memory\n", stderr);
		_exit(EXIT_BIDREC_FAILED);
	}
	return allocation;
}

void *array_grow(void *array, size_t count, size_t element_size)
{
	if (powerof2(count))
		array = must(reallocarray(array, count ? 2 * count : 1, element_size));
	memset((char *)array + count * element_size, 0, element_size);
	return array;
}

char *format(const char *pattern, ...)
{
	char *text;
	va_list args;

	va_start(args, pattern);
	int length = vasprintf(&text, pattern, args);
	va_end(args);
	return must(length < 0 ? nullptr : text);
}
