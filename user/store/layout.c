// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/perf_config.h"

char *store_directory(const char *chosen, const char *home)
{
	char *named = chosen ? must(strdup(chosen)) : perf_config_get(home, "buildid.dir");

	if (named)
		return named;
	return home && *home ? format("%s/.debug", home) : must(strdup(".debug"));
}

char *store_link_name(const struct build_id *id)
{
	struct short_text hex = id_text(id);

	return format(".build-id/%.2s/%s", hex.text, hex.text + 2);
}

char *store_kallsyms(const char *directory, const struct build_id *id)
{
	AUTO_FREE char *link = store_link_name(id);
	AUTO_FREE char *path = format("%s/%s/kallsyms", directory, link);

	return id->size && !access(path, F_OK) ? TAKE_PTR(path) : nullptr;
}

bool store_holds(const char *directory, const struct build_id *id)
{
	static const char *const names[] = { "elf", "kallsyms", "vdso" };
	AUTO_FREE char *link = store_link_name(id);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path = format("%s/%s/%s", directory, link, names[i]);

		if (!access(path, F_OK))
			return true;
	}
	return false;
}

int store_open_folders(int parent, const char *path, int flags)
{
	AUTO_FREE char *copy = must(strdup(path));
	AUTO_CLOSE int folder = openat(parent, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);

	for (char *state, *name = strtok_r(copy, "/", &state); name && folder >= 0;
	     name = strtok_r(nullptr, "/", &state)) {
		int failure = mkdirat(folder, name, 0700) && errno != EEXIST ? errno : 0;
		int next = openat(folder, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

		if (next < 0)
			return -(failure ?: errno);
		close(TAKE(folder, next));
	}
	return folder < 0 ? -errno : TAKE_FD(folder);
}

struct error *store_prepare(const char *directory, const struct user *owner)
{
	ACT_AS(owner);
	AUTO_CLOSE int folder = store_open_folders(AT_FDCWD, directory, 0);

	if (folder < 0 || faccessat(folder, ".", W_OK, AT_EACCESS))
		return error_errno(folder < 0 ? -folder : errno, "cannot write to %s", directory);
	return nullptr;
}
