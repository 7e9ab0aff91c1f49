/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Another user, on whose behalf a privileged bidrec runs a command and writes files. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct user {
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int group_count;
	char *name, *home;
};

/* By name or number. */
[[nodiscard]] struct error *user_create(const char *name, struct user **user);
void user_destroy(struct user *user);

/* Fails if this process may not take on the user's identity. */
[[nodiscard]] struct error *user_check(const struct user *user);

/*
 * Makes this process the user for good, with no capabilities but those of `kept` that it has.
 * Returns 0 or a negative errno value.
 */
int user_become(const struct user *user, uint64_t kept);

/*
 * Until the end of the block, this thread has the user's rights to files, and what it creates is
 * the user's. Does nothing for NULL.
 */
#define ACT_AS(user) AUTO(user_leave) struct acting acting_ [[maybe_unused]] = user_enter(user)

struct acting {
	const struct user *user;
	gid_t *groups;
	int group_count;
};

struct acting user_enter(const struct user *user);
void user_leave(struct acting *acting);

#define CAPABILITY(number) (1ULL << (number))

bool has_capability(int capability);

/* The capabilities that this machine wants for sampling, and for BPF too, in words. */
const char *needed_capabilities(bool with_bpf);

/* Whether this process has privileges from its file, which whoever started it lacks. */
bool has_file_privileges(void);

/* Gives up, in this thread and those that it starts, all capabilities but these. */
void limit_capabilities(uint64_t kept);

/* Someone to whom a file system shows more than to root. */
struct owner {
	uid_t uid;
	gid_t gid;
	bool known;
};

/*
 * Until the end of the block, this thread has all the owner's ids, as FUSE demands, and keeps its
 * capabilities. Does nothing for an owner who is not known.
 */
#define PASS_FOR(whom) AUTO(owner_leave) struct owner passing_ [[maybe_unused]] = owner_enter(whom)

struct owner owner_enter(const struct owner *owner);
void owner_leave(const struct owner *own);
