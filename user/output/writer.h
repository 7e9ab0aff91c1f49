/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Writes a recording: a file, a series of files, a pipe or a directory.
 *
 * A file is readable at every moment. While it grows it has no feature index, which would have to
 * move; its features are its first records instead, as in a pipe. Finishing appends the index and
 * then rewrites the header, in one write, to skip those records.
 */
#pragma once

#include "output/stream.h"

#define WRITER_DEFAULT_FLUSH_SIZE MIB

/* Flush each stream this often, and a crash costs less than a second. */
#define WRITER_FLUSH_INTERVAL (500 * MILLISECOND)

struct writer_settings {
	const char *path;
	const struct event_list *events;
	char *const *argv; /* bidrec's own, for the header */
	const struct user *owner;
	int level; /* 0: no compression */
	uint64_t flush_size, backlog_limit;
	size_t sample_streams;	   /* if not 0: a directory, with this many files of samples */
	bool timestamped;	   /* a finished file gets the time added to its name */
	size_t max_files;	   /* of those, how many to keep; 0 for all */
	const struct codec *codec; /* of the events */
	const char *bundle;	   /* its path from the output's folder, or NULL */
	bool binaries_stored;	   /* readers will find binaries by id, whatever their names */
	struct features *features; /* those that are known already, which it takes over; or NULL */
};

struct writer_totals {
	uint64_t plain_bytes, written_bytes, lost_samples;
	uint64_t file_bytes; /* of the current file, since writer_begin_body() */
	uint64_t files;
	const char *path; /* of the last finished file, or else as it was given */
	enum destination_kind kind;
};

struct writer;

[[nodiscard]] struct error *writer_create(const struct writer_settings *settings,
					  struct writer **writer);

/* Without writer_publish(), this leaves nothing behind. */
void writer_destroy(struct writer *writer);

/* Puts the recording in its place. Call it once recording has begun. */
void writer_publish(struct writer *writer);

/* Becomes readable when a write has failed. */
int writer_failure_fd(const struct writer *writer);

/* Stream 0 takes the task events. A directory has `sample_streams` more. */
struct stream *writer_stream(struct writer *writer, size_t index);

/* Whether the backlog is at its limit, so that the caller should count events as lost. */
bool writer_is_full(const struct writer *writer);

/* Samples up to this time count as lost, because mappings that they need were. */
void writer_refuse_samples(struct writer *writer, uint64_t until);

void writer_add_task_event(struct writer *writer, const struct task_event *event);
void writer_add_lost_mappings(struct writer *writer, uint64_t count);

/* See features_add_note(). Only a finished file has it. */
void writer_add_note(struct writer *writer, const char *key, const char *value);

/* Promises that no later record is older than those before the previous call. */
void writer_end_round(struct writer *writer);

/* Marks the end of what a file starts with, which does not count towards its size. */
void writer_begin_body(struct writer *writer);

/* Finishes the current file and starts the next. */
void writer_rotate(struct writer *writer);

/* Finishes the recording. Once writer_wait() says that it is written, it can be closed. */
void writer_finish(struct writer *writer);
bool writer_wait(struct writer *writer, uint64_t deadline);
[[nodiscard]] struct error *writer_close(struct writer *writer);

/* About how many bytes have reached the output. */
uint64_t writer_delivered(const struct writer *writer);

struct writer_totals writer_totals(const struct writer *writer);
