// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Preloaded, it refuses the attrs that Linux 5.10 would, on a CPU whose greatest precision is 2,
 * and prints those that it takes.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

#define ARGUMENTS 6

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	void *words[ARGUMENTS];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < ARGUMENTS; i++)
		words[i] = va_arg(list, void *);
	va_end(list);
	if (number == SYS_perf_event_open) {
		const struct perf_event_attr *attr = words[0];

		errno = attr->read_format & PERF_FORMAT_LOST || attr->inherit_thread ||
					attr->build_id
				? EINVAL
			: attr->precise_ip > 2 ? EOPNOTSUPP
					       : 0;
		if (errno)
			return -1;
		fprintf(stderr, "took type %u config %llu precise %d\n", attr->type, attr->config,
			attr->precise_ip);
	}
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
