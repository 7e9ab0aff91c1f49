// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/user.h"

#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <pwd.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/io.h"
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
		entry = not_a_number ? nullptr : getpwuid(uid);
	}
	if (!entry)
		return error_new("there is no user '%s'; see /etc/passwd", name);
	*user = (struct user){ entry->pw_uid, entry->pw_gid, .name = must(strdup(entry->pw_name)),
			       .home = must(strdup(entry->pw_dir)) };
	return nullptr;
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
	return nullptr;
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

/* A user namespace may forbid setgroups(), and leave the process as that user anyway. */
static bool set_groups(const struct user *user)
{
	/* The C library's setgroups() would change every thread. */
	return !syscall(SYS_setgroups, user->group_count, user->groups) ||
	       (errno == EPERM && user->uid == geteuid());
}

static bool take_file_ids(const struct user *user)
{
	bool has_groups = set_groups(user);

	setfsgid(user->gid);
	setfsuid(user->uid);
	return has_groups && (uid_t)setfsuid(-1) == user->uid && (gid_t)setfsgid(-1) == user->gid;
}

static struct acting remember_groups(const struct user *user)
{
	struct acting acting = { user, .group_count = getgroups(0, nullptr) };

	/* NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): at most NGROUPS_MAX */
	acting.groups = NEW_ARRAY(gid_t, acting.group_count);
	acting.group_count = getgroups(acting.group_count, acting.groups);
	return acting;
}

struct error *user_check(const struct user *user)
{
	if (has_file_privileges() || !has_capability(CAP_SETUID) || !has_capability(CAP_SETGID))
		return error_new("only root can act as another user; use sudo");

	AUTO(user_leave) struct acting acting [[maybe_unused]] = remember_groups(user);

	if (!take_file_ids(user))
		return error_new("this user namespace does not allow becoming %s; run bidrec "
				 "outside it, or map that user and their groups",
				 user->name);
	return nullptr;
}

int user_become(const struct user *user, uint64_t kept)
{
	if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) ||
	    prctl(PR_SET_KEEPCAPS, kept != 0) || !set_groups(user) || setgid(user->gid) ||
	    setuid(user->uid) || setenv("HOME", user->home, true) ||
	    setenv("USER", user->name, true) || setenv("LOGNAME", user->name, true))
		return -errno;
	if (user->uid)
		limit_capabilities(kept);
	return 0;
}

struct acting user_enter(const struct user *user)
{
	if (!user)
		return (struct acting){};

	struct acting acting = remember_groups(user);

	/* user_check() has tried this. To go on would write with root's rights. */
	if (!take_file_ids(user))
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
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

const char *needed_capabilities(bool with_bpf)
{
	/* Debian's and Ubuntu's kernels have such levels, at which CAP_PERFMON counts for nothing.
	 */
	if (kernel_sysctl("perf_event_paranoid", 2) > 2)
		return "CAP_SYS_ADMIN (docker run --cap-add SYS_ADMIN)";
	return with_bpf ? "CAP_BPF and CAP_PERFMON (docker run --cap-add BPF --cap-add PERFMON, or "
			  "before Docker 23, --cap-add SYS_ADMIN)"
			: "CAP_PERFMON (docker run --cap-add PERFMON, or before Docker 23, "
			  "--cap-add "
			  "SYS_ADMIN)";
}

bool has_file_privileges(void)
{
	return getauxval(AT_SECURE) && getuid();
}

void limit_capabilities(uint64_t kept)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		sets[i].effective = sets[i].permitted &= kept >> 32 * i;
	if (syscall(SYS_capset, &header, sets))
		abort();
}

/* Again the C library's forms would change every thread. */
static void set_all_ids(const struct owner *owner)
{
	syscall(SYS_setresgid, owner->gid, owner->gid, owner->gid);
	syscall(SYS_setresuid, owner->uid, owner->uid, owner->uid);
}

struct owner owner_enter(const struct owner *owner)
{
	struct owner own = { geteuid(), getegid() };

	own.known = owner->known && has_capability(CAP_SETUID) && has_capability(CAP_SETGID) &&
		    !prctl(PR_SET_SECUREBITS, prctl(PR_GET_SECUREBITS) | SECBIT_NO_SETUID_FIXUP);
	if (own.known)
		set_all_ids(owner);
	return own;
}

void owner_leave(const struct owner *own)
{
	int saved = errno;

	if (own->known)
		set_all_ids(own);
	errno = saved;
}
