// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/next_step.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "store/layout.h"

/* Who will run the command. */
struct reader {
	const char *sudo;
	const char *home;
};

static struct reader choose_reader(const struct user *run_as)
{
	const char *behind_sudo = getuid() ? nullptr : getenv("SUDO_UID");
	uid_t typist = behind_sudo ? strtoul(behind_sudo, nullptr, 10) : getuid();
	uid_t owner = run_as ? run_as->uid : getuid();

	if (typist == getuid())
		return (struct reader){ "", getenv("HOME") };
	if (typist == owner && run_as)
		return (struct reader){ "", run_as->home };

	const struct passwd *root = getpwuid(0);

	return (struct reader){ "sudo ", root ? root->pw_dir : nullptr };
}

void print_next_step(const struct recording *recording, const char *path)
{
	if (!log_shows(LOG_INFO))
		return;

	const struct record_settings *settings = recording->settings;
	struct reader reader = choose_reader(settings->run_as);
	/* A recording knows where its bundle is. */
	const char *store = settings->bundle ? nullptr : settings->store ?: recording->cache;
	AUTO_FREE char *usual = store_directory(nullptr, reader.home);
	AUTO_FREE char *folder = store && strcmp(store, usual) ? text_shell_quote(store) : nullptr;
	AUTO_FREE char *plain = format("%s%s", *path == '-' ? "./" : "", path);
	AUTO_FREE char *file = text_shell_quote(plain);
	AUTO_FREE char *self = text_shell_quote(program_invocation_name);

	log_info("next: %s%s %s%s%s %s", reader.sudo, self,
		 recording_samples(recording) ? "report" : "list", folder ? " --buildid-dir " : "",
		 folder ?: "", file);
}
