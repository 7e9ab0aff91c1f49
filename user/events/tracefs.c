// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/tracefs.h"

#include <errno.h>
#include <mntent.h>
#include <string.h>

#include "base/io.h"

#define USUAL_PLACE "/sys/kernel/tracing"

/* Newly allocated; NULL if it is not mounted. Under debugfs, it is mounted by being looked at. */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *found = nullptr;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		if (!strcmp(mount->mnt_type, "tracefs") &&
		    (!found || !strcmp(mount->mnt_dir, USUAL_PLACE)))
			free(TAKE(found, must(strdup(mount->mnt_dir))));
		else if (!strcmp(mount->mnt_type, "debugfs") && !found)
			found = format("%s/tracing", mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

struct error *tracefs_find(const char *system, const char *name, glob_t *ids)
{
	AUTO_FREE char *root = find_mount();
	AUTO_FREE char *header = format("%s/events/header_page", root ?: "");
	AUTO_FREE char *pattern = format("%s/events/%s/%s/id", root ?: "", system, name);

	*ids = (glob_t){};
	if (!root)
		return error_new(
			"tracepoints need tracefs; run 'sudo mount -t tracefs nodev " USUAL_PLACE
			"'");
	if (access(header, R_OK))
		return error_remedy(
			error_errno(errno, "cannot read %s", root),
			"use sudo, or run 'sudo mount -o remount,mode=750,gid=GROUP %s'", root);
	if (strchr(system, '/') || strchr(name, '/') || glob(pattern, 0, nullptr, ids))
		return error_new("there is no such tracepoint; %s/available_events lists them",
				 root);
	return nullptr;
}

void tracefs_bind(const char *id_path, struct event *event)
{
	AUTO_FREE char *id = read_text(id_path);
	AUTO_FREE char *copy = must(strdup(id_path));

	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = id ? strtoull(id, nullptr, 10) : 0;
	*strrchr(copy, '/') = '\0';
	*strrchr(copy, '/') = ':';
	event->tracepoint = must(strdup(basename(copy)));
}

static void add_string(struct buffer *out, const char *text)
{
	buffer_add(out, text, strlen(text) + 1);
}

/* Its size, in so many bytes, and its contents. */
static void add_file(struct buffer *out, size_t size_bytes, char *path)
{
	AUTO_BUFFER struct buffer contents = {};
	uint64_t size = read_file(path, &contents) ? 0 : contents.size;

	buffer_add(out, &size, size_bytes);
	buffer_add(out, contents.data, size);
	free(path);
}

/* Each tracepoint is given as a system of its own, with one event. */
static void add_formats(struct buffer *out, const char *root, const struct event_list *events)
{
	size_t count_at = out->size;
	uint32_t count = 0;

	buffer_add_u32(out, count);
	for (const struct event *event = events->events; event < events->events + events->count;
	     event++) {
		if (!event->tracepoint)
			continue;

		AUTO_FREE char *system =
			must(strndup(event->tracepoint, strcspn(event->tracepoint, ":")));

		add_string(out, system);
		buffer_add_u32(out, 1);
		add_file(out, sizeof(uint64_t),
			 format("%s/events/%s/%s/format", root, system,
				event->tracepoint + strlen(system) + 1));
		count++;
	}
	memcpy(out->data + count_at, &count, sizeof(count));
}

void tracefs_describe(const struct event_list *events, struct buffer *out)
{
	const uint8_t byte_order_and_word[] = { 0, sizeof(long) };
	bool has_any = false;

	for (size_t i = 0; i < events->count; i++)
		has_any |= !!events->events[i].tracepoint;

	AUTO_FREE char *root = has_any ? find_mount() : nullptr;

	if (!root)
		return;
	add_string(out, "\027\010\104tracing0.6");
	buffer_add(out, byte_order_and_word, sizeof(byte_order_and_word));
	buffer_add_u32(out, getpagesize());
	for (const char *const *name = (const char *[]){ "header_page", "header_event", nullptr };
	     *name; name++) {
		add_string(out, *name);
		add_file(out, sizeof(uint64_t), format("%s/events/%s", root, *name));
	}
	buffer_add_u32(out, 0); /* ftrace's own events */
	add_formats(out, root, events);
	buffer_add_u32(out, 0); /* the kernel's symbols */
	add_file(out, sizeof(uint32_t), format("%s/printk_formats", root));
	buffer_add_u64(out, 0); /* the names of tasks */
}
