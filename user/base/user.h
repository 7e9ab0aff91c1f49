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
MUST_CHECK struct error *user_create(const char *name, struct user **user);
void user_destroy(struct user *user);

/* Makes this process the user for good. Returns 0 or a negative errno value. */
int user_become(const struct user *user);

/*
 * Until the end of the block, this thread has the user's rights to files, and what it creates is
 * the user's. Does nothing for NULL.
 */
#define ACT_AS(user)                                                                               \
	AUTO(user_leave) struct acting acting_ __attribute__((unused)) = user_enter(user)

struct acting {
	const struct user *user;
	gid_t *groups;
	int group_count;
};

struct acting user_enter(const struct user *user);
void user_leave(struct acting *acting);

bool has_capability(int capability);
