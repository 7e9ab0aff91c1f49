// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "target/maps.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* The kernel writes a newline in a path as \012, and escapes nothing else. */
static void restore_newlines(char *path)
{
	char *to = path;

	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it stops at the NUL */
	for (const char *from = path; *from; to++) {
		bool escaped = !strncmp(from, "\\012", 4);

		*to = (char)(escaped ? '\n' : *from);
		from += escaped ? 4 : 1;
	}
	*to = '\0';
}

bool proc_parse_mapping(char *line, struct mapping *mapping)
{
	uint32_t major, minor;
	char access[4];
	int path_at = 0;

	*mapping = (struct mapping){};
	*strchrnul(line, '\n') = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %llu %n", &mapping->start,
		   &mapping->end, access, &mapping->offset, &major, &minor, &mapping->file.inode,
		   &path_at) != 7 ||
	    mapping->start >= mapping->end)
		return false;

	char *path = line + path_at;

	restore_newlines(path);
	mapping->prot = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
			(access[2] == 'x' ? PROT_EXEC : 0);
	mapping->flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	mapping->file.device = kernel_device(major, minor);
	mapping->has_file = mapping->file.device;
	mapping->path = path;
	if (!*path || !strncmp(path, "[anon:", 6))
		mapping->path = ANONYMOUS_NAME;
	else if (strlen(path) >= PATH_MAX)
		mapping->path = TOO_LONG_NAME;
	/* A JIT's symbols are by address, so readers need the offset that the kernel reports. */
	if (!mapping->has_file && !strcmp(mapping->path, ANONYMOUS_NAME))
		mapping->offset = mapping->start;
	return true;
}

int proc_mappings(pid_t pid, bool (*visit)(void *context, const struct mapping *mapping),
		  void *context)
{
	AUTO_FREE char *path = format("/proc/%d/maps", pid);
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	AUTO_FREE char *line = nullptr;
	struct mapping mapping;
	size_t capacity = 0;
	int result = -ESRCH;

	if (!file)
		return -errno;
	while (getline(&line, &capacity, file) > 0) {
		result = 0;
		if (proc_parse_mapping(line, &mapping) && !visit(context, &mapping))
			break;
	}
	return result;
}
