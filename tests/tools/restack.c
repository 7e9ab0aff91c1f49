// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * restack chains|pruned FILE: writes a recording that has full stack dumps to standard output
 * again, with what the recorder would have made of the same samples.
 */
#include "base/io.h"
#include "perfdata/features.h"
#include "perfdata/records.h"
#include "perfdata/replay.h"
#include "profile/chain.h"
#include "store/layout.h"

struct restack {
	struct reader reader;
	struct profile profile;
	struct modules modules;
	struct history history;
	struct finder finder;
	struct chain chain;
	struct dump_use use;
	struct buffer out;
	bool prunes;
};

static void flush(struct restack *restack)
{
	fwrite(restack->out.data, 1, TAKE(restack->out.size, 0), stdout);
}

static void take_event(void *context, const struct task_event *event)
{
	struct restack *restack = context;

	history_take(&restack->history, event);
	encode_task_event(&restack->out, &restack->reader.codec, event);
	flush(restack);
}

static void take_sample(void *context, const struct sample *sample)
{
	struct restack *restack = context;
	const struct process *process = processes_get(&restack->history.processes, sample->pid);
	struct stack_trace *trace = &restack->chain.trace;
	struct dump_use *use = &restack->use;
	struct sample_body body;

	codec_decode_body(&restack->reader.codec, sample, &body);
	dump_use_clear(use);
	unwind(&restack->chain.unwinder, &body, &process->space, use, trace);
	if (restack->prunes)
		codec_encode_dump(sample, &body, use->stack, dump_use_size(use, &body),
				  use->registers, &restack->out);
	else
		codec_encode_chain(sample, &body,
				   (struct words_view){ trace->frames, trace->count }, 0,
				   &restack->out);
	flush(restack);
}

static struct error *run(struct restack *restack, const char *path)
{
	struct event_list *events = &restack->reader.events;

	TRY(reader_open(&restack->reader, path));
	events->events->dump_fate = restack->prunes ? DUMP_PRUNED : DUMP_UNWOUND;
	container_pipe_head(events, &restack->out);
	features_add_string(features_begin(&restack->reader.features, FEATURE_VERSION), "restack");
	restack->reader.features.present[FEATURE_EVENT_DESC] = false;
	restack->reader.features.present[FEATURE_BUILD_ID] = false;
	restack->reader.features.present[FEATURE_COMPRESSED] = false;
	container_feature_records(&restack->reader.features, &restack->out);
	container_end_features(&restack->out);
	flush(restack);
	return replay(&restack->reader, &(struct consumer){ take_event, take_sample, restack });
}

int main(int argc, char **argv)
{
	static struct restack restack;
	AUTO_FREE char *store = store_directory(nullptr, getenv("HOME"));

	restack.prunes = argc == 3 && !strcmp(argv[1], "pruned");
	restack.profile = profile_new();
	restack.modules.profile = &restack.profile;
	restack.history.modules = &restack.modules;
	words_add(&restack.finder.stores, store);
	chain_init(&restack.chain, &restack.history, &restack.finder, "");

	struct error *error = run(&restack, argv[argc - 1]);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return !!error;
}
