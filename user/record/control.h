/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* perf's --control protocol: a command a line, each answered with "ack\n\0". */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct control {
	int commands, acks; /* -1 if there is none */
	char line[256];
	size_t length;
};

#define CONTROL_NONE ((struct control){ -1, -1 })

enum control_verb {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_STOP,
	CONTROL_EVLIST,
	CONTROL_PING
};

struct control_command {
	enum control_verb verb;
	const char *argument; /* "" if there is none; lasts until the next call */
};

/* fifo:CTL[,ACK] or fd:CTL[,ACK] */
[[nodiscard]] struct error *control_open(struct control *control, const char *spec);
void control_close(struct control *control);

/* Gives the next command that has arrived, if one has. It never waits. */
bool control_next(struct control *control, struct control_command *command);

void control_ack(struct control *control);
