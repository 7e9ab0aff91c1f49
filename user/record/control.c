// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"

/* For reading and writing, so that opening never waits and a writer's leaving is no end. */
static struct error *open_fifo(const char *path, int *fd)
{
	struct stat status;

	if (stat(path, &status) || !S_ISFIFO(status.st_mode))
		return error_new("%s is not a FIFO; make it with mkfifo", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error_errno(errno, "cannot open %s", path) : nullptr;
}

static struct error *take_descriptor(const char *text, int *fd)
{
	int64_t number;

	TRY(parse_number(text, 0, INT32_MAX, &number));
	/* One that closes on exec was not inherited, and so is bidrec's own. */
	if (fcntl((int)number, F_GETFD))
		return error_new("descriptor %s is not open", text);
	*fd = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error_errno(errno, "cannot use descriptor %s", text) : nullptr;
}

static struct error *open_ends(struct control *control, const char *spec)
{
	AUTO_FREE char *copy = must(strdup(spec));
	char *rest = copy;
	const char *kind = strsep(&rest, ":");
	struct error *(*open_end)(const char *, int *) =
		text_is(kind, "fd") ? take_descriptor : open_fifo;

	if (!rest || (!text_is(kind, "fd") && !text_is(kind, "fifo")))
		return error_new("write it as fifo:CTL[,ACK] or fd:CTL[,ACK]");
	TRY(open_end(text_trim(strsep(&rest, ",")), &control->commands));
	return rest && *rest ? open_end(text_trim(rest), &control->acks) : nullptr;
}

struct error *control_open(struct control *control, const char *spec)
{
	return error_prefix(open_ends(control, spec), "--control");
}

void control_close(struct control *control)
{
	close_fd(&control->commands);
	close_fd(&control->acks);
}

static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ fd, events }, 1, 0) > 0;
}

static bool parse(char *line, struct control_command *command)
{
	/* A snapshot is of hardware traces, so here it only asks for an answer. */
	static const char *const verbs[] = { "enable", "disable", "stop",
					     "evlist", "ping",	  "snapshot" };
	char *rest = text_trim(line);
	const char *verb = strsep(&rest, " \t");

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (text_is(verb, verbs[i])) {
			*command = (struct control_command){ MIN(i, CONTROL_PING),
							     rest ? text_trim(rest) : "" };
			return true;
		}
	}
	if (*verb)
		log_warning("--control: '%s' is not enable, disable, stop, ping or evlist", verb);
	return false;
}

bool control_next(struct control *control, struct control_command *command)
{
	char c;

	for (bool has_more;
	     control->commands >= 0 &&
	     ((has_more = is_ready(control->commands, POLLIN)) || control->length);) {
		/* As in perf, a command needs no terminator if nothing follows it. */
		if (!has_more) {
			c = '\0';
		} else if (read(control->commands, &c, 1) != 1) {
			close_fd(&control->commands);
			c = '\0';
		}
		if (c && c != '\n') {
			control->line[control->length] = c;
			control->length += control->length + 1 < sizeof(control->line);
			continue;
		}
		control->line[TAKE(control->length, 0)] = '\0';
		if (parse(control->line, command))
			return true;
	}
	return false;
}

void control_ack(struct control *control)
{
	static const char ack[] = "ack\n";

	if (control->acks >= 0 &&
	    (!is_ready(control->acks, POLLOUT) || write(control->acks, ack, sizeof(ack)) < 0))
		log_warning("--control: nobody reads the acknowledgements");
}
