// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/user.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <pwd.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/text.h"

static struct error *look_up(const char *text, struct user *user)
{
	AUTO_FREE char *copy = must(strdup(text));
	const char *name = text_trim(copy);
	const struct passwd *entry = getpwnam(name);
	int64_t uid = 0;

	if (!entry) {
		struct error *not_a_number = parse_number(name, 0, UINT32_MAX - 1, &uid);

		error_destroy(not_a_number);
		entry = not_a_number ? NULL : getpwuid(uid);
	}
	if (!entry)
		return error_new("there is no user '%s'; see /etc/passwd", name);
	*user = (struct user){ entry->pw_uid, entry->pw_gid, .name = must(strdup(entry->pw_name)),
			       .home = must(strdup(entry->pw_dir)) };
	return NULL;
}

struct error *user_create(const char *name, struct user **out)
{
	AUTO_FREE struct user *user = NEW(struct user);

	TRY(look_up(name, user));
	user->group_count = NGROUPS_MAX;
	user->groups = NEW_ARRAY(gid_t, NGROUPS_MAX);
	if (getgrouplist(user->name, user->gid, user->groups, &user->group_count) < 0)
		user->group_count = 0;
	*out = TAKE_PTR(user);
	return NULL;
}

void user_destroy(struct user *user)
{
	if (!user)
		return;
	free(user->groups);
	free(user->name);
	free(user->home);
	free(user);
}

int user_become(const struct user *user)
{
	if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) ||
	    setgroups(user->group_count, user->groups) || setgid(user->gid) || setuid(user->uid) ||
	    setenv("HOME", user->home, true) || setenv("USER", user->name, true) ||
	    setenv("LOGNAME", user->name, true))
		return -errno;
	return 0;
}

struct acting user_enter(const struct user *user)
{
	struct acting acting = { user };

	if (!user)
		return acting;
	acting.group_count = getgroups(0, NULL);
	acting.groups = NEW_ARRAY(gid_t, acting.group_count);
	acting.group_count = getgroups(acting.group_count, acting.groups);
	/* The C library's setgroups() would change every thread. */
	long failed = syscall(SYS_setgroups, user->group_count, user->groups);

	setfsgid(user->gid);
	setfsuid(user->uid);
	/* The right to do this was checked at the start. To go on would write with root's rights.
	 */
	if (failed || (uid_t)setfsuid(-1) != user->uid || (gid_t)setfsgid(-1) != user->gid)
		abort();
	return acting;
}

void user_leave(struct acting *acting)
{
	int saved = errno;

	if (!acting->user)
		return;
	setfsuid(geteuid());
	setfsgid(getegid());
	syscall(SYS_setgroups, acting->group_count, acting->groups);
	free(acting->groups);
	errno = saved;
}

bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}
