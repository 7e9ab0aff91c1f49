// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/answers.h"

#include <poll.h>

#include "base/clock.h"

/* How long a sample may wait for rules. */
#define LONGEST_DEFERRAL (2 * ANSWER_TIMEOUT)

uint64_t take_answers(struct recording *recording, uint64_t drained)
{
	uint64_t due = tracker_advance(&recording->tracker, drained), now = clock_now();

	if (!recording->deferred)
		return due;

	uint64_t retry = deferred_advance(recording->deferred, now - MIN(now, LONGEST_DEFERRAL),
					  drained == NEVER);

	return MIN(MIN(due, retry), client_deadline(resolver_client(recording->resolver)));
}

uint64_t oldest_deferred(const struct recording *recording)
{
	return recording->deferred ? deferred_oldest(recording->deferred) : NEVER;
}

static bool settle_samples(struct recording *recording, uint64_t deadline)
{
	bool awaits_ids = recording->tracker.waiting;

	if (!tracker_settle(&recording->tracker, deadline))
		return false;
	/* No rules could be asked for meanwhile. */
	if (awaits_ids && recording->deferred)
		deferred_wait_afresh(recording->deferred);
	while (oldest_deferred(recording) != NEVER) {
		struct pollfd fds[] = { { client_fd(resolver_client(recording->resolver)), POLLIN },
					{ rule_client_fd(recording->rule_client), POLLIN } };
		uint64_t due = take_answers(recording, NEVER);

		if (oldest_deferred(recording) == NEVER)
			break;
		if (clock_now() >= deadline)
			return false;
		poll(fds, ARRAY_SIZE(fds), clock_timeout(MIN(due, deadline)));
	}
	return true;
}

static bool settle_jit(struct recording *recording, uint64_t deadline)
{
	if (recording->resolver)
		jit_ask_all(&recording->jit);
	while (recording->jit.calls) {
		uint64_t due = resolver_advance(recording->resolver, NEVER);

		if (recording->jit.calls && clock_now() >= deadline)
			return false;
		if (recording->jit.calls)
			client_wait(resolver_client(recording->resolver), MIN(due, deadline));
	}
	return true;
}

bool settle(struct recording *recording, uint64_t deadline)
{
	return settle_samples(recording, deadline) && settle_jit(recording, deadline);
}

static void insist(struct recording *recording,
		   bool (*settles)(struct recording *, uint64_t deadline))
{
	while (!settles(recording, clock_now() + LAST_WAIT_STEP)) {
		if (last_wait_goes_on(&recording->last_wait))
			continue;
		client_give_up(resolver_client(recording->resolver));
		if (recording->deferred)
			deferred_advance(recording->deferred, NEVER, true);
	}
}

void settle_for_good(struct recording *recording)
{
	recording->last_wait =
		(struct last_wait){ .signal_fd = recording->signal_fd,
				    .was_signalled = recording->ending_signal.number };
	insist(recording, settle_samples);
	/* A runtime may write its names only as it ends. */
	if (recording->stacks.jit.count && recording->jit.is_stored) {
		stream_flush(writer_stream(recording->writer, 0));
		child_end(&recording->child, recording->ending_signal, recording->signal_fd);
	}
	insist(recording, settle_jit);
}
