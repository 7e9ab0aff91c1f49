// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/sink.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/thread.h"
#include "output/backlog.h"

struct sink {
	struct sink_settings settings;
	struct backlog *backlog;
	pthread_t thread;
	struct error *error;
	uint64_t end, data_offset;
	atomic_ullong delivered;
	bool ending, ended;
};

static bool is_file(const struct sink *sink)
{
	return sink->settings.destination->kind == DESTINATION_FILE;
}

static int output_fd(const struct sink *sink)
{
	return sink->settings.part_fd >= 0 ? sink->settings.part_fd
					   : sink->settings.destination->fd;
}

static struct error *checked(const struct sink *sink, int result)
{
	return result ? destination_write_error(sink->settings.destination->path, -result)
		      : nullptr;
}

static struct error *write_head(struct sink *sink, const void *head, size_t size)
{
	if (is_file(sink))
		sink->data_offset = ((const struct file_header *)head)->data.offset;
	sink->end = size;
	return checked(sink, write_all(output_fd(sink), head, size));
}

/* After a failed write: keeps the whole records that reached the disk, and cuts off the rest. */
static size_t salvage(const struct sink *sink, const struct buffer *records)
{
	off_t position = lseek(output_fd(sink), 0, SEEK_CUR);
	struct perf_event_header header;
	size_t kept = 0;

	if (position < (off_t)sink->end)
		return 0;
	for (; kept < records->size; kept += header.size) {
		memcpy(&header, records->data + kept, sizeof(header));
		if (sink->end + kept + header.size > (uint64_t)position)
			break;
	}
	if (sink->settings.destination->kind != DESTINATION_PIPE &&
	    ftruncate(output_fd(sink), (off_t)(sink->end + kept)))
		return 0;
	return kept;
}

/* The header never counts bytes that are not yet there, so any copy of the file is whole. */
static struct error *write_data(struct sink *sink, const struct buffer *records)
{
	int result = write_all(output_fd(sink), records->data, records->size);

	sink->end += result ? salvage(sink, records) : records->size;
	if (is_file(sink)) {
		uint64_t size = sink->end - sink->data_offset;
		int counted = pwrite_all(output_fd(sink), &size, sizeof(size),
					 offsetof(struct file_header, data.size));

		result = result ?: counted;
	}
	return checked(sink, result);
}

static struct error *write_tail(struct sink *sink, const struct buffer *tail)
{
	const size_t header_size = sizeof(struct file_header);
	int fd = output_fd(sink);

	return checked(sink, write_all(fd, tail->data + header_size, tail->size - header_size)
				     ?: pwrite_all(fd, tail->data, header_size, 0));
}

static struct error *start_next(struct sink *sink, const struct buffer *head)
{
	struct destination *destination = sink->settings.destination;
	AUTO_FREE char *path = must(strdup(destination->path));

	destination_close(destination);
	TRY(destination_open(destination, path, false));
	TRY(write_head(sink, head->data, head->size));
	return destination_publish(destination);
}

static struct error *carry_out(struct sink *sink, int order, const struct buffer *message)
{
	struct destination *destination = sink->settings.destination;
	const char *path = (const char *)message->data;

	switch (order) {
	case SINK_DATA:
		return write_data(sink, message);
	case SINK_TAIL:
		return write_tail(sink, message);
	case SINK_PUBLISH:
		return destination_publish(destination);
	case SINK_RENAME:
		if (rename(destination->path, path))
			return error_errno(errno, "cannot rename %s to %s", destination->path,
					   path);
		return nullptr;
	case SINK_REMOVE:
		unlink(path); /* its consumer may have taken it already */
		return nullptr;
	case SINK_NEXT:
		return start_next(sink, message);
	default:
		return error_errno(-order, "cannot read back the output's backlog");
	}
}

static void *run(void *context)
{
	struct sink *sink = context;
	AUTO_BUFFER struct buffer message = {};
	ACT_AS(sink->settings.owner);

	for (int order; (order = backlog_get(sink->backlog, &message)) != SINK_END;) {
		if (!sink->error && (sink->error = carry_out(sink, order, &message)))
			eventfd_write(sink->settings.failure_fd, 1);
		sink->delivered += message.size;
	}
	return nullptr;
}

static void release(struct sink *sink)
{
	backlog_destroy(sink->backlog);
	close_fd(&sink->settings.part_fd);
	free(sink);
}

struct error *sink_create(const struct sink_settings *settings, const void *head, size_t size,
			  struct sink **out)
{
	struct sink *sink = NEW(struct sink);

	sink->settings = *settings;
	sink->backlog = backlog_create(settings->compressed, settings->backlog_limit);

	struct error *error =
		write_head(sink, head, size) ?: thread_start(&sink->thread, run, sink);

	if (error)
		release(sink);
	else
		*out = sink;
	return error;
}

bool sink_wait(struct sink *sink, uint64_t deadline)
{
	uint64_t end = clock_read(CLOCK_REALTIME) + clock_timeout(deadline) * MILLISECOND;
	struct timespec until = { (time_t)(end / SECOND), (long)(end % SECOND) };

	if (!TAKE(sink->ending, true))
		sink_send(sink, SINK_END, nullptr, 0);
	if (!sink->ended)
		sink->ended = deadline == NEVER
				      ? !pthread_join(sink->thread, nullptr)
				      : !pthread_timedjoin_np(sink->thread, nullptr, &until);
	return sink->ended;
}

uint64_t sink_delivered(const struct sink *sink)
{
	return sink->delivered;
}

struct error *sink_destroy(struct sink *sink)
{
	if (!sink)
		return nullptr;
	sink_wait(sink, NEVER);

	struct error *error = sink->error;

	release(sink);
	return error;
}

void sink_send(struct sink *sink, enum sink_order order, const void *data, size_t size)
{
	struct buffer copy = {};

	buffer_add(&copy, data, size);
	sink_give(sink, order, &copy);
}

void sink_give(struct sink *sink, enum sink_order order, struct buffer *data)
{
	backlog_put(sink->backlog, (int)order, data);
}

bool sink_is_full(const struct sink *sink)
{
	return backlog_is_full(sink->backlog);
}
