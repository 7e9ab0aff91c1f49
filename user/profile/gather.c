// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/gather.h"

#include <inttypes.h>
#include <libgen.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/log.h"
#include "perfdata/features.h"
#include "perfdata/replay.h"
#include "profile/chain.h"
#include "profile/event_choice.h"
#include "profile/idle.h"
#include "profile/locations.h"
#include "profile/remarks.h"
#include "store/layout.h"

#define STATUS_INTERVAL (500 * MILLISECOND)
#define SAMPLES_PER_LOOK 4096

struct gathering {
	struct profile *profile;
	const struct selection *selection;
	struct reader reader;
	struct error *error;
	enum event_use *uses; /* for each event, once they are known */
	struct finder finder;
	struct modules modules;
	struct history history;
	struct chain chain;
	struct idle idle;
	uint64_t first_time, last_time, samples, next_status;
	double cpu_time;
	bool has_waits;
};

static void add_bundle(struct gathering *gathering)
{
	const struct reader *reader = &gathering->reader;
	const char *way = features_find_note(&reader->features, NOTE_BUNDLE);
	AUTO_FREE char *whole = realpath(reader->path, nullptr);
	AUTO_FREE char *bundle = way ? format("%s/%s", whole ? dirname(whole) : ".", way) : nullptr;

	if (bundle)
		words_add(&gathering->finder.stores, bundle);
}

static void start_finder(struct gathering *gathering)
{
	const char *host = features_text(&gathering->reader.features, FEATURE_HOSTNAME);
	AUTO_FREE char *usual = store_directory(nullptr, getenv("HOME"));
	struct finder *finder = &gathering->finder;
	struct utsname system;
	struct stat status;

	uname(&system);
	if (gathering->selection->store)
		words_add(&finder->stores, gathering->selection->store);
	add_bundle(gathering);
	words_add(&finder->stores, usual);
	finder->is_same_machine = !*host || !strcmp(host, system.nodename);
	finder->recorded = fstat(gathering->reader.input.fd, &status) || !S_ISREG(status.st_mode)
				   ? NEVER
				   : timespec_ns(status.st_mtim);
}

/* In a pipe, the header is complete only when the first sample comes. */
static struct error *begin(struct gathering *gathering)
{
	struct reader *reader = &gathering->reader;
	const char *unwound = features_find_note(&reader->features, NOTE_UNWOUND);

	features_name_events(&reader->features, &reader->events);
	start_finder(gathering);
	chain_init(&gathering->chain, &gathering->history, &gathering->finder,
		   features_text(&reader->features, FEATURE_ARCH));
	gathering->uses = NEW_ARRAY(enum event_use, reader->events.count);
	for (size_t i = 0; i < reader->events.count; i++) {
		struct event *event = &reader->events.events[i];

		event->dump_fate = unwound && i < strlen(unwound) && unwound[i] == '1'
					   ? DUMP_UNWOUND
					   : DUMP_KEPT;
		gathering->has_waits |= event->name && text_starts_with(event->name, OFF_CPU_EVENT);
	}
	if (!reader->events.count)
		return error_new("%s has no events", reader->input.name);
	return error_prefix(choose_events(&reader->events, gathering->selection, gathering->uses,
					  gathering->profile),
			    "%s", reader->path);
}

static void take_event(void *context, const struct task_event *event)
{
	struct gathering *gathering = context;
	const struct reader *reader = &gathering->reader;

	if (!gathering->error)
		gathering->error =
			build_ids_read(&gathering->history.ids, &reader->features, reader->path);
	history_take(&gathering->history, event);
}

static bool is_selected(const struct selection *selection, const struct sample *sample,
			const char *comm)
{
	return (!selection->pids.count || pids_has(&selection->pids, (pid_t)sample->pid)) &&
	       (!selection->tids.count || pids_has(&selection->tids, (pid_t)sample->tid)) &&
	       (!selection->comms.count || matches_any(&selection->comms, comm));
}

/* The share of a sample that is in the chosen time. A wait is the time before its sample. */
static double share_in_time(const struct gathering *gathering, uint64_t time, uint64_t length)
{
	const struct selection *selection = gathering->selection;
	double end = (double)time - (double)gathering->first_time, start = end - (double)length;
	double from = selection->from ? (double)selection->from : start;
	double to = selection->to ? (double)selection->to : end + 1;

	if (!length)
		return end >= from && end < to;
	return MAX(MIN(end, to) - MAX(start, from), 0) / (double)length;
}

static void add_stack(struct gathering *gathering, enum thread_state state, double value,
		      double samples)
{
	gathering->chain.stack->state = state;
	if (value > 0)
		profile_add_stack(gathering->profile, gathering->chain.stack,
				  gathering->chain.depth,
				  (struct weight){ samples, value, value * value });
}

static void describe_thread(struct gathering *gathering, const struct sample *sample,
			    const struct process *process, const char *comm)
{
	const struct selection *selection = gathering->selection;
	const struct region *program =
		process ? address_space_find(&process->space, process->program,
					     process->program + 1)
			: nullptr;
	const struct numbered_module *module = program ? (const void *)program->binary : nullptr;

	*gathering->chain.stack = (struct stack){
		.comm = profile_add_text(gathering->profile, comm),
		.program = module ? module->number + 1 : 0,
		.pid = selection->keeps_pids ? sample->pid : 0,
		.tid = selection->keeps_tids || selection->no_idle ? sample->tid : 0,
	};
}

static void add_sample(struct gathering *gathering, const struct sample *sample,
		       const struct sample_body *body, enum event_use use)
{
	const struct process *process = processes_find(&gathering->history.processes, sample->pid);
	const struct thread *thread = process_find_thread(process, sample->tid)
					      ?: process_find_thread(process, sample->pid);
	const char *comm = thread && *thread->comm ? thread->comm
			   : sample->pid	   ? "[unknown]"
						   : "swapper";
	double share =
		share_in_time(gathering, sample->time, use == EVENT_WAITS ? body->period : 0);
	double period = share * (double)(body->period ?: 1);
	double runnable = use == EVENT_WAITS ? MIN(share * (double)body->weight, period) : 0;

	if (share <= 0 || !is_selected(gathering->selection, sample, comm))
		return;
	if (gathering->selection->no_idle)
		idle_count(&gathering->idle, sample->tid, period, use == EVENT_WAITS);
	if (use == EVENT_ONLY_COUNTED)
		return;
	describe_thread(gathering, sample, process, comm);
	chain_locate(&gathering->chain, sample, body, process,
		     gathering->reader.events.events[sample->event].dump_fate == DUMP_UNWOUND);
	add_stack(gathering, use == EVENT_WAITS ? STATE_BLOCKED : STATE_RUNNING, period - runnable,
		  runnable < period);
	add_stack(gathering, STATE_RUNNABLE, runnable, runnable >= period);
}

static void show_progress(struct gathering *gathering)
{
	if (++gathering->samples % SAMPLES_PER_LOOK || clock_now() < gathering->next_status)
		return;

	AUTO_FREE char *line = format("bidrec: read %" PRIu64 " samples", gathering->samples);

	log_status(line);
	gathering->next_status = clock_now() + STATUS_INTERVAL;
}

static void take_sample(void *context, const struct sample *sample)
{
	struct gathering *gathering = context;
	struct sample_body body;

	if (!gathering->uses && !gathering->error) {
		gathering->error = begin(gathering);
		gathering->first_time = sample->time;
	}
	if (gathering->error || !gathering->uses[sample->event])
		return;
	if (!codec_decode_body(&gathering->reader.codec, sample, &body)) {
		gathering->error = input_damaged(&gathering->reader.input,
						 "a sample is too short for its event");
		return;
	}
	gathering->last_time = MAX(gathering->last_time, sample->time);
	gathering->cpu_time += (double)body.period;
	add_sample(gathering, sample, &body, gathering->uses[sample->event]);
	show_progress(gathering);
}

static void finish(struct gathering *gathering)
{
	const char *duration = features_find_note(&gathering->reader.features, NOTE_DURATION);
	struct profile *profile = gathering->profile;
	const struct findings findings = {
		.lost_samples = gathering->reader.lost_samples,
		.cpu_time = profile->is_time && !gathering->has_waits ? gathering->cpu_time : 0,
		.duration = duration ? strtod(duration, nullptr)
				     : (double)(gathering->last_time - gathering->first_time),
	};

	name_locations(&gathering->modules, &gathering->finder, gathering->selection->detail);
	if (gathering->selection->no_idle)
		idle_exclude(&gathering->idle, profile);
	profile_exclude(profile, &gathering->selection->excluded);
	add_remarks(profile, &gathering->modules, &findings);
}

static struct error *gather(struct gathering *gathering, const char *path)
{
	TRY(reader_open(&gathering->reader, path));

	struct error *error = replay(&gathering->reader,
				     &(struct consumer){ take_event, take_sample, gathering });

	log_status("");
	TRY(error_first(gathering->error, error));
	if (!gathering->uses)
		TRY(begin(gathering));
	finish(gathering);
	return nullptr;
}

struct error *profile_gather(struct profile *profile, const char *path,
			     const struct selection *selection)
{
	AUTO_FREE struct gathering *gathering = NEW(struct gathering);

	gathering->profile = gathering->modules.profile = profile;
	gathering->selection = selection;
	gathering->history.modules = &gathering->modules;
	gathering->next_status = clock_now() + STATUS_INTERVAL;

	struct error *error = gather(gathering, path);

	chain_free(&gathering->chain);
	history_free(&gathering->history);
	modules_free(&gathering->modules);
	finder_free(&gathering->finder);
	idle_free(&gathering->idle);
	reader_close(&gathering->reader);
	free(gathering->uses);
	return error;
}
