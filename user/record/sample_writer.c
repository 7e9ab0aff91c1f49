// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/sample_writer.h"

#include "unwind/recent_rules.h"

#define WALKS_PER_JUDGEMENT 16

struct sample_writer {
	struct stack_context *context;
	struct stream *stream;
	struct unwinder unwinder;
	struct buffer out;
	uint64_t walks;
	struct recent_rules recent;
	struct stack_trace trace;
	struct dump_use use;
};

void stack_context_init(struct stack_context *context, const struct event_list *events,
			const struct codec *codec)
{
	*context = (struct stack_context){ events, codec,
					   PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP };
}

void stack_context_free(struct stack_context *context)
{
	rule_cache_free(&context->rules);
	jit_samples_free(&context->jit);
	stack_counts_free(&context->counts);
}

const struct rule *find_cached_rule(const struct rule_cache *rules, struct binary *binary,
				    uint64_t offset)
{
	static const struct rule none = { RULE_NONE };
	uint64_t key = atomic_load_explicit(&binary->cfi_key, memory_order_acquire);

	if (key <= NO_CFI)
		return key ? &none : nullptr;
	return rule_cache_find(rules, key, offset - binary->base);
}

static const struct rule *find_rule(void *context, struct binary *binary, uint64_t offset)
{
	struct sample_writer *writer = context;
	const struct rule_cache *rules = &writer->context->rules;
	uint64_t key = atomic_load_explicit(&binary->cfi_key, memory_order_acquire);

	if (key <= NO_CFI || writer->trace.count == 1)
		return find_cached_rule(rules, binary, offset);
	return recent_rules_find(&writer->recent, rules, key, offset - binary->base);
}

void sample_writer_begin_batch(struct sample_writer *writer)
{
	prefetch(&writer->recent, sizeof(writer->recent));
}

struct sample_writer *sample_writer_create(struct stack_context *context, struct stream *stream)
{
	struct sample_writer *writer = NEW(struct sample_writer);

	writer->context = context;
	writer->stream = stream;
	writer->unwinder = (struct unwinder){ .kernel_machine = HOST_MACHINE,
					      .code_mask = unwind_code_mask(HOST_MACHINE, true),
					      .find_rule = find_rule,
					      .context = writer };
	return writer;
}

void sample_writer_destroy(struct sample_writer *writer)
{
	if (writer)
		buffer_free(&writer->out);
	free(writer);
}

static void encode_full(struct sample_writer *writer, const struct sample *sample,
			const struct sample_body *body)
{
	codec_encode_dump(sample, body, body->stack, body->stack_size, UINT64_MAX, &writer->out);
}

static void encode_unwound(struct sample_writer *writer, const struct sample *sample,
			   const struct sample_body *body, const struct event *event)
{
	const struct stack_trace *trace = &writer->trace;

	if (event->dump_fate == DUMP_UNWOUND)
		codec_encode_chain(sample, body, (struct words_view){ trace->frames, trace->count },
				   event->shown_registers, &writer->out);
	else if (trace->ending == STACK_WAITING)
		encode_full(writer, sample, body);
	else
		codec_encode_dump(sample, body, writer->use.stack,
				  dump_use_size(&writer->use, body),
				  writer->use.registers | event->shown_registers, &writer->out);
}

static bool has_jit(const struct stack_context *context, const struct address_space *space)
{
	return space->has_generated_code && context->jit.is_wanted;
}

/* For a sample that is not unwound here. */
static void note_jit(struct stack_context *context, const struct sample *sample,
		     const struct address_space *space)
{
	struct sample_body body;
	struct words_view user = codec_decode_body(context->codec, sample, &body)
					 ? chain_split(&body.chain)
					 : (struct words_view){};

	jit_samples_add(&context->jit, sample, space,
			user.count ? user : (struct words_view){ &sample->address, 1 });
}

/* Returns false if it waits. */
static bool unwind_sample(struct sample_writer *writer, const struct sample *sample,
			  const struct sample_body *body, const struct address_space *space,
			  bool may_wait)
{
	struct stack_context *context = writer->context;
	const struct event *event = &context->events->events[sample->event];

	dump_use_clear(&writer->use);
	pthread_rwlock_rdlock(&context->lock);
	unwind(&writer->unwinder, body, space,
	       event->dump_fate == DUMP_PRUNED ? &writer->use : nullptr, &writer->trace);
	pthread_rwlock_unlock(&context->lock);
	if (may_wait && writer->trace.ending == STACK_WAITING)
		return false;
	stack_counts_add(&context->counts, &writer->trace);
	if (has_jit(context, space))
		jit_samples_add(&context->jit, sample, space,
				(struct words_view){ writer->trace.frames, writer->trace.count });
	encode_unwound(writer, sample, body, event);
	(event->dump_fate == DUMP_UNWOUND ? stream_batch_sample : stream_add_sample)(
		writer->stream, (const void *)writer->out.data);
	return true;
}

static void note_want(const struct sample_writer *writer, struct deferred_sample *deferred)
{
	deferred->binary = writer->trace.region->binary;
	deferred->offset = writer->trace.offset;
}

static struct deferred_sample *defer(struct sample_writer *writer, const struct sample *sample,
				     const struct sample_body *body,
				     const struct address_space *space)
{
	encode_full(writer, sample, body);

	struct deferred_sample *deferred = must(malloc(sizeof(*deferred) + writer->out.size));

	*deferred = (struct deferred_sample){ .space = *space, .time = sample->time };
	memcpy(deferred->record, writer->out.data, writer->out.size);
	note_want(writer, deferred);
	return deferred;
}

static bool is_walked_by_kernel(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_user &&
	       !attr->sample_max_stack && !attr->branch_sample_type;
}

struct deferred_sample *sample_writer_add(struct sample_writer *writer,
					  const struct perf_event_header *record,
					  const struct address_space *space)
{
	struct stack_context *context = writer->context;
	struct sample_body body;
	struct sample sample;

	codec_decode_sample(context->codec, record, &sample);

	const struct event *event = &context->events->events[sample.event];

	if (event->dump_fate == DUMP_KEPT && has_jit(context, space))
		note_jit(context, &sample, space);
	if (!event->attr.sample_stack_user) {
		if (is_walked_by_kernel(&event->attr) && !(++writer->walks % WALKS_PER_JUDGEMENT) &&
		    codec_decode_body(context->codec, &sample, &body))
			stack_counts_add_walk(&context->counts, &body, space);
		stream_add_sample(writer->stream, record);
	} else if (!codec_decode_body(context->codec, &sample, &body)) {
		stream_lose_samples(writer->stream, 1);
	} else if (event->dump_fate == DUMP_KEPT) {
		encode_full(writer, &sample, &body);
		stream_add_sample(writer->stream, (const void *)writer->out.data);
	} else if (!unwind_sample(writer, &sample, &body, space, true)) {
		return defer(writer, &sample, &body, space);
	}
	return nullptr;
}

bool sample_writer_retry(struct sample_writer *writer, struct deferred_sample *deferred,
			 bool may_wait)
{
	const struct codec *codec = writer->context->codec;
	struct sample_body body;
	struct sample sample;

	codec_decode_sample(codec, deferred->record, &sample);
	codec_decode_body(codec, &sample, &body);
	if (unwind_sample(writer, &sample, &body, &deferred->space, may_wait))
		return true;
	note_want(writer, deferred);
	return false;
}
