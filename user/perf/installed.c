// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perf/installed.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/fork.h"
#include "base/io.h"
#include "base/user.h"
#include "elf/elf.h"

char *find_program(const char *name)
{
	AUTO_FREE char *folders = must(strdup(getenv("PATH") ?: "/usr/bin:/bin"));
	struct stat self = {}, found;

	stat("/proc/self/exe", &self);
	for (char *rest = folders; rest;) {
		const char *folder = strsep(&rest, ":");
		AUTO_FREE char *path = format("%s/%s", *folder ? folder : ".", name);

		if (!access(path, X_OK) && !stat(path, &found) && S_ISREG(found.st_mode) &&
		    !same_inode(&found, &self))
			return TAKE_PTR(path);
	}
	return nullptr;
}

static bool perf_links_zstd(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return elf_has_dynamic_name(fd, "ZSTD_decompressStream");
}

bool perf_reads_zstd(const char *path)
{
	AUTO_BUFFER struct buffer output = {};
	AUTO_CLOSE int socket = -1;
	char piece[KIB], state[4] = "";
	pid_t child = -1;

	if (perf_links_zstd(path))
		return true;
	error_destroy(fork_connected(SOCK_STREAM, &child, &socket));
	if (!child) {
		limit_capabilities(0);
		dup2(socket, STDOUT_FILENO);
		dup2(socket, STDERR_FILENO);
		execl(path, path, "version", "--build-options", nullptr);
		_exit(EXIT_BIDREC_FAILED);
	}
	for (ssize_t size; child > 0 && (size = read(socket, piece, sizeof(piece))) > 0;)
		buffer_add(&output, piece, size);
	buffer_add_zeros(&output, 1);
	if (child > 0)
		waitpid(child, nullptr, 0);

	const char *line = strstr((const char *)output.data, " zstd: [");

	return line && sscanf(line, " zstd: [ %3s", state) == 1 && !strcmp(state, "on");
}
