// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/next_step.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "perf/installed.h"
#include "store/layout.h"

/* Who will run the command. */
struct reader {
	const char *sudo;
	uid_t uid;
	const char *home;
	bool must_force; /* perf refuses a file that is neither root's nor its own user's */
};

static struct reader choose_reader(const struct user *run_as)
{
	const char *behind_sudo = getuid() ? NULL : getenv("SUDO_UID");
	uid_t typist = behind_sudo ? strtoul(behind_sudo, NULL, 10) : getuid();
	uid_t owner = run_as ? run_as->uid : getuid();

	if (typist == getuid())
		return (struct reader){ "", typist, getenv("HOME"), owner && owner != typist };
	if (typist == owner && run_as)
		return (struct reader){ "", typist, run_as->home };

	const struct passwd *root = getpwuid(0);

	return (struct reader){ "sudo ", 0, root ? root->pw_dir : NULL, owner != 0 };
}

/* The bundle, unless the cache has as much. */
static const char *best_store(const struct recording *recording)
{
	const char *bundle = recording->stores[STORE_BUNDLE];

	if (bundle && (!recording->stores[STORE_CACHE] ||
		       resolver_omissions(recording->resolver, STORE_CACHE)->files))
		return recording->settings->bundle;
	return recording->settings->store ?: recording->cache;
}

/* " OPTION VALUE", or "" for no value. */
static char *option(const char *name, const char *value)
{
	AUTO_FREE char *quoted = value ? text_shell_quote(value) : NULL;

	return value ? format(" %s %s", name, quoted) : format("%s", "");
}

void print_next_step(const struct recording *recording, const char *path)
{
	if (!log_shows(LOG_INFO))
		return;

	struct reader reader = choose_reader(recording->settings->run_as);
	const char *store = best_store(recording), *sudo = reader.sudo;
	AUTO_FREE char *usual = store_directory(NULL, reader.home);
	AUTO_FREE char *folder =
		option("--buildid-dir", store && strcmp(store, usual) ? store : NULL);
	AUTO_FREE char *symbols =
		store && reader.uid ? store_kallsyms(store, &recording->kernel_id) : NULL;
	AUTO_FREE char *kallsyms = option("--kallsyms", symbols);
	AUTO_FREE char *file = text_shell_quote(path);
	AUTO_FREE char *self = text_shell_quote(program_invocation_name);
	AUTO_FREE char *installed = perf_find();
	const char *force = reader.must_force ? " -f" : "";
	/* Asking a perf what it can do would take longer than all the rest of stopping. */
	const char *perf = installed && (!recording->settings->level || perf_links_zstd(installed))
				   ? "perf"
				   : self;

	if (!recording_samples(recording))
		log_info("next: %s%s list%s %s", sudo, self, folder, file);
	else if (recording->tracker.totals.has_jitdump)
		log_info("next, to name the JIT's code: %s%s%s inject%s --jit -i %s -o jit.data && "
			 "%s%s%s report%s -i jit.data",
			 sudo, self, folder, force, file, sudo, perf, folder, kallsyms);
	else
		log_info("next: %s%s%s report%s%s -i %s", sudo, perf, folder, force, kallsyms,
			 file);
}
