// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/waits.h"

#include <asm/perf_regs.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/io.h"
#include "events/attr.h"

/* A wait is cut off after this long, so that a killed recorder has most of it. */
#define LONGEST_WAIT (2 * SECOND)
#define SLEEPERS_IN_A_ROUND 64
#define MAX_REGISTER_VALUES 64

void waits_prepare(struct waits *waits, const struct hooks *hooks, uint64_t exact_from,
		   struct event_list *events)
{
	struct error *error = hooks ? wait_hooks_create(hooks, MAX(exact_from, 1), &waits->hooks)
				    : error_new("BPF is not in use");

	if (error) {
		waits->why_no_hooks = must(strdup(error->message));
		sampling_time_waits_by_switches(events);
	}
	error_destroy(error);
}

struct error *waits_connect(struct waits *waits, struct sampler *sampler,
			    const struct event_list *events)
{
	struct event as_opened = events->events[events->count - 1];
	size_t count;
	const struct ring *rings = sampler_rings(sampler, &count);

	as_opened.times_waits = false;
	codec_init(&waits->codec, &(struct event_list){ &as_opened, 1 });
	waits->register_mask = as_opened.attr.sample_regs_user;
	waits->dump_size = as_opened.attr.sample_stack_user;
	for (size_t i = 0; waits->hooks && i < count; i++)
		TRY(wait_hooks_connect(waits->hooks, rings[i].cpu,
				       sampler_find_fd(sampler, events->count - 1, rings[i].cpu)));
	if (waits->hooks)
		sampler_enable(sampler, events->count - 1, true);
	return nullptr;
}

static void close_sleepers(struct waits *waits)
{
	if (waits->sleepers_fd)
		close(TAKE(waits->sleepers_fd, 0) - 1);
}

void waits_free(struct waits *waits)
{
	close_sleepers(waits);
	wait_hooks_destroy(TAKE_PTR(waits->hooks));
	switches_free(&waits->switches);
	codec_free(&waits->codec);
	free(TAKE_PTR(waits->why_no_hooks));
}

void waits_enable(struct waits *waits, bool enable)
{
	AUTO_PIDS struct pids running = {};

	if (enable == waits->is_enabled)
		return;
	if (enable)
		target_list_processes(waits->target, &running);
	else
		waits_advance(waits, clock_now(), true);
	if (waits->hooks && enable)
		wait_hooks_enable(waits->hooks, &running);
	else if (waits->hooks)
		wait_hooks_disable(waits->hooks);
	switches_free(&waits->switches);
	for (size_t i = 0; !waits->hooks && i < running.count; i++)
		switches_add_sleepers(&waits->switches, running.values[i]);
	waits->is_enabled = enable;
	waits->next_sleepers = clock_now() + LONGEST_WAIT;
}

static uint64_t user_address(const struct sample_body *body)
{
#if defined(__x86_64__)
	const uint64_t bit = 1ULL << PERF_REG_X86_IP;
#else
	const uint64_t bit = 1ULL << PERF_REG_ARM64_PC;
#endif

	return body->abi && body->register_mask & bit
		       ? body->registers[__builtin_popcountll(body->register_mask & (bit - 1))]
		       : 0;
}

static void pass_on(const struct waits *waits, struct sample sample, struct sample_body body,
		    const struct wait_record *wait, const struct address_space *space)
{
	sample.time = wait->time;
	body.period = wait->length;
	body.weight = wait->runnable;
	body.chain = (struct words_view){ (const uint64_t *)wait->frames,
					  MIN(wait->frame_count, WAIT_FRAMES) };
	if (wait->has_lost_user_stack)
		body.abi = body.stack_size = 0;
	sample.address = user_address(&body);
	waits->sink.take(waits->sink.context, &sample, &body, space);
}

void waits_take_sample(struct waits *waits, const struct sample *sample,
		       const struct address_space *space)
{
	struct sample own = *sample;
	struct sample_body body;
	struct wait_record wait;

	own.event = 0;
	if (!codec_decode_body(&waits->codec, &own, &body))
		return;
	if (waits->hooks && body.raw_size >= sizeof(wait)) {
		memcpy(&wait, body.raw, sizeof(wait));
		wait.time = sample->time;
		pass_on(waits, own, body, &wait, space);
	} else if (!waits->hooks && sample->pid && waits->is_enabled) {
		chain_split(&body.chain);
		if (body.chain.count)
			body.chain =
				(struct words_view){ body.chain.values + 1, body.chain.count - 1 };
		switches_add_sample(&waits->switches, &own, &body, space);
	}
}

/* From the order of struct pt_regs to that of perf. Returns the ABI. */
static uint64_t convert_registers(const __u64 *saved, uint64_t *values, uint64_t *sp)
{
#if defined(__x86_64__)
	static const uint8_t order[] = { 10, 5,	 11, 12, 13, 14, 4, 19, 16, 18,
					 17, 20, 9,  8,	 7,  6,	 3, 2,	1,  0 };
	const size_t stack = 19, code_segment = 17, compatible = 0x23;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		values[i] = saved[order[i]];
	*sp = saved[stack];
	return (uint16_t)saved[code_segment] == compatible ? PERF_SAMPLE_REGS_ABI_32
							   : PERF_SAMPLE_REGS_ABI_64;
#else
	const size_t stack = 31, status = 33, compatible = 0x10;

	memcpy(values, saved, status * sizeof(*values));
	*sp = saved[stack];
	return saved[status] & compatible ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
#endif
}

/* A read ends at the first part that fails, so each page is one. */
static size_t read_stack(const struct sleeper_record *sleeper, uint64_t sp, uint8_t *stack,
			 size_t size)
{
	const size_t page = 4 * KIB;
	struct iovec parts[UINT16_MAX / (4 * KIB) + 2];
	size_t count = 0;

	for (uint64_t at = sp; at - sp < size && count < ARRAY_SIZE(parts);
	     at += parts[count++].iov_len)
		parts[count] = (struct iovec){ (void *)at, MIN(page - at % page, sp + size - at) };

	ssize_t read = process_vm_readv((pid_t)sleeper->tid, &(struct iovec){ stack, size }, 1,
					parts, count, 0);

	return MAX(read, 0);
}

static void take_sleeper(const struct waits *waits, const struct sleeper_record *sleeper)
{
	AUTO_FREE uint8_t *stack = must(malloc(waits->dump_size));
	uint64_t values[MAX_REGISTER_VALUES], sp;
	struct sample_body body = { .abi = convert_registers(sleeper->registers, values, &sp),
				    .register_mask = waits->register_mask,
				    .registers = values,
				    .stack = stack };

	body.stack_size = read_stack(sleeper, sp, stack, waits->dump_size);
	if (!wait_hooks_is_unmoved(waits->hooks, sleeper))
		body.stack_size = 0;
	pass_on(waits, (struct sample){ .pid = sleeper->pid, .tid = sleeper->tid }, body,
		&sleeper->wait, nullptr);
}

/* Returns whether there may be more. */
static bool take_sleepers(struct waits *waits, size_t most)
{
	struct sleeper_record sleeper;

	for (size_t done = 0; waits->sleepers_fd && most;) {
		ssize_t size = read(waits->sleepers_fd - 1, (char *)&sleeper + done,
				    sizeof(sleeper) - done);

		if (size <= 0) {
			close_sleepers(waits);
		} else if ((done += size) == sizeof(sleeper)) {
			take_sleeper(waits, &sleeper);
			done = 0;
			most--;
		}
	}
	return waits->sleepers_fd;
}

bool waits_advance(struct waits *waits, uint64_t drained, bool all)
{
	bool is_due = all || drained >= waits->next_sleepers;

	if (!waits->is_enabled)
		return false;
	if (is_due)
		waits->next_sleepers = drained + LONGEST_WAIT / 2;
	if (!waits->hooks) {
		switches_advance(&waits->switches, drained,
				 all ? drained : is_due * (drained - LONGEST_WAIT), &waits->sink);
		return false;
	}
	if (all)
		take_sleepers(waits, SIZE_MAX);
	if (is_due && !waits->sleepers_fd)
		waits->sleepers_fd =
			wait_hooks_list_sleepers(waits->hooks, all ? 0 : LONGEST_WAIT) + 1;
	return take_sleepers(waits, all ? SIZE_MAX : SLEEPERS_IN_A_ROUND);
}
