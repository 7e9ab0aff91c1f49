// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/load.h"

#include "base/io.h"
#include "perfdata/reader.h"
#include "profile/folded.h"
#include "profile/pprof.h"

/* A pipe cannot be looked into. */
static bool is_recording(const char *path)
{
	struct stat status;

	return !strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode) ||
	       is_recording_file(path);
}

static struct error *read_summary(struct profile *profile, const char *path)
{
	AUTO_BUFFER struct buffer bytes = {};
	int result = read_file(path, &bytes);

	if (result)
		return error_errno(-result, "cannot read it");
	if (bytes.size > 2 && !memcmp(bytes.data, "\x1f\x8b", 2))
		return pprof_read(profile, &bytes);
	if (memchr(bytes.data, '\0', bytes.size))
		return error_new("it is not a recording, a pprof file or folded stacks");
	return folded_read(profile, (char *)bytes.data);
}

struct error *profile_load(struct profile *profile, const char *path,
			   const struct selection *selection)
{
	if (is_recording(path))
		return profile_gather(profile, path, selection);
	if (selection->pids.count || selection->tids.count || selection->from || selection->to ||
	    selection->no_idle)
		return error_new("%s has no pids and no times; choose those when you make it",
				 path);
	TRY(error_prefix(read_summary(profile, path), "%s", path));
	profile_keep_threads(profile, &selection->comms);
	profile_exclude(profile, &selection->excluded);
	return nullptr;
}
