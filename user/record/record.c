// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/record.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "record/loop.h"
#include "record/summary.h"

/* After a signal, how long an output may take nothing before it is given up. */
#define STALL_TIME (2 * SECOND)

static struct error *await_output(struct recording *recording)
{
	uint64_t taken = 0, moved = clock_now();

	while (!writer_wait(recording->writer, clock_now() + LAST_WAIT_STEP)) {
		uint64_t total = writer_delivered(recording->writer);

		if (TAKE(taken, total) != total)
			moved = clock_now();
		recording->output_abandoned =
			!last_wait_goes_on(&recording->last_wait) ||
			(recording->last_wait.was_signalled && clock_now() > moved + STALL_TIME);
		if (recording->output_abandoned)
			return error_new(
				"a signal ended the wait for %s, which lacks its last %s",
				strcmp(recording->settings->output, "-")
					? recording->settings->output
					: "the pipe's reader",
				size_text(writer_totals(recording->writer).written_bytes - total)
					.text);
	}
	return writer_close(recording->writer);
}

static void await_stores(struct recording *recording)
{
	struct client *client = resolver_client(recording->resolver);

	for (uint64_t due; (due = resolver_advance(recording->resolver, NEVER)) != NEVER;) {
		if (last_wait_goes_on(&recording->last_wait))
			client_wait(client, MIN(due, clock_now() + LAST_WAIT_STEP));
		else
			client_give_up(client);
	}
	recording->agent = client_finish(client);
}

/* Maps are the only names of code that no store has. */
static void remove_litter(struct recording *recording)
{
	ACT_AS(recording->settings->run_as);

	litter_remove(&recording->litter, !recording->jit.is_stored || recording->jit.has_unstored);
}

/* The file is finished first. The command and the stores may take longer. */
static struct error *finish(struct recording *recording)
{
	writer_finish(recording->writer);
	sampler_destroy(TAKE_PTR(recording->sampler));
	source_destroy(TAKE_PTR(recording->source));
	child_end(&recording->child, recording->ending_signal, recording->signal_fd);
	tracker_free(&recording->tracker);

	struct error *error = await_output(recording);

	if (recording->resolver)
		await_stores(recording);
	remove_litter(recording);
	recording->agent.peak_memory += rule_client_destroy(TAKE_PTR(recording->rule_client));
	recording->finished = clock_now();
	return error;
}

struct error *record_rehearse(struct record_settings *settings, enum source_kind *source)
{
	AUTO(recording_free) struct recording recording = recording_new(settings);

	TRY(recording_open_events(&recording));
	*source = recording.source_kind;
	return nullptr;
}

/* Wrappers excuse a recorder that died of the signal, as perf does, but not one that exited. */
static int final_status(const struct recording *recording, int status)
{
	int signal = recording->ending == ENDED_BY_SIGNAL    ? recording->ending_signal.number
		     : recording->ending == ENDED_BY_COMMAND ? recording->child.signal
							     : 0;

	return status && (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) ? -signal
										     : status;
}

struct error *record(struct record_settings *settings, int *status)
{
	AUTO(recording_free) struct recording recording = recording_new(settings);
	struct error *error = recording_start(&recording);

	if (error && recording.child.ended) {
		log_error("%s", error->message);
		error_destroy(error);
		*status = recording.child.status;
		return nullptr;
	}
	TRY(error);
	loop_run(&recording);
	error = finish(&recording);
	/* A command that only timed the recording of others does not fail by being cut short. */
	if (recording.ending == ENDED_BY_COMMAND ||
	    (recording.target.kind == TARGET_COMMAND && recording.ending != ENDED_BY_DURATION))
		*status = final_status(&recording, recording.child.status);
	return summary_report(&recording, error, *status);
}
