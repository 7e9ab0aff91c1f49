// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/attr.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/io.h"
#include "base/log.h"
#include "base/text.h"

#define MAX_STACK_SIZE 65528

#if defined(__x86_64__)
#define USER_REGISTERS 0xff0fffULL /* all but ds, es, fs and gs, which the kernel refuses */
#define REGISTER_NAMES                                                                             \
	"ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15"
#elif defined(__aarch64__)
#define REGISTER_NAMES                                                                             \
	"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 "   \
	"x24 "                                                                                     \
	"x25 x26 x27 x28 x29 lr sp pc"
#define USER_REGISTERS 0x1ffffffffULL /* x0 to x30, sp and pc */
#define LINK_REGISTER (1ULL << 30)
#endif

static long max_frequency(void)
{
	return kernel_sysctl("perf_event_max_sample_rate", INT32_MAX);
}

struct error *sampling_parse_frequency(struct sampling *sampling, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *unit = strcasestr(copy, "hz");
	int64_t value = max_frequency();

	if (unit && text_is(unit, "hz"))
		*unit = '\0';
	if (!text_is(text, "max"))
		TRY(parse_number(copy, 1, INT32_MAX, &value));
	sampling->frequency = value;
	return nullptr;
}

struct error *sampling_parse_call_graph(struct sampling *sampling, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *detail = copy;
	const char *mode = strsep(&detail, ",");

	if (text_is(mode, "unwind") || text_is(mode, "dwarf")) {
		uint64_t size = 0;

		if (detail)
			TRY(parse_size(detail, &size));
		if ((detail && !size) || size > MAX_STACK_SIZE)
			return error_new("give a stack size of 8 to %d bytes", MAX_STACK_SIZE);
		sampling->call_graph =
			text_is(mode, "dwarf") ? CALL_GRAPH_DWARF : CALL_GRAPH_UNWIND;
		sampling->stack_size = roundup(size, 8);
	} else if (text_is(mode, "fp")) {
		int64_t depth = 0;

		if (detail)
			TRY(parse_number(detail, 1, UINT16_MAX, &depth));
		sampling->call_graph = CALL_GRAPH_FP;
		sampling->max_stack = depth;
	} else if (text_is(text, "no") || text_is(text, "none")) {
		sampling->call_graph = CALL_GRAPH_NONE;
	} else if (text_is(text, "lbr")) {
		sampling->call_graph = CALL_GRAPH_LBR;
	} else {
		return error_new("'%s' is not unwind[,SIZE], fp[,DEPTH], dwarf[,SIZE] or lbr",
				 text);
	}
	return nullptr;
}

static uint64_t branch_bit(const char *word)
{
	/* In the order of the kernel's PERF_SAMPLE_BRANCH_* bits. */
	static const char *const names[] = { "u",	  "k",	      "hv",	  "any",
					     "any_call",  "any_ret",  "ind_call", "abort_tx",
					     "in_tx",	  "no_tx",    "cond",	  "stack",
					     "ind_jmp",	  "call",     "no_flags", "no_cycles",
					     "save_type", "hw_index", "priv" };

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (text_is(word, names[bit]))
			return 1ULL << bit;
	}
	return 0;
}

struct error *sampling_parse_branch_filter(struct sampling *sampling, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text));
	uint64_t filter = 0;

	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, ",");

		if (!branch_bit(word))
			return error_new("'%s' is not a kind of branch, such as any, any_call, "
					 "any_ret, ind_call, cond, u or k",
					 word);
		filter |= branch_bit(word);
	}
	if (!(filter & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
		filter |= PERF_SAMPLE_BRANCH_ANY;
	sampling->branch_filter = filter;
	return nullptr;
}

static uint64_t register_bit(const char *word)
{
	char names[] = REGISTER_NAMES, *rest = names;

	for (uint64_t bit = 1; rest; bit <<= 1) {
		if (text_is(word, strsep(&rest, " ")))
			return bit & USER_REGISTERS;
	}
	return 0;
}

struct error *sampling_parse_registers(const char *text, uint64_t *mask)
{
	AUTO_FREE char *copy = text ? must(strdup(text)) : nullptr;

	*mask = text ? 0 : USER_REGISTERS;
	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, ",");

		if (!register_bit(word))
			return error_new("'%s' is not one of: " REGISTER_NAMES, word);
		*mask |= register_bit(word);
	}
	return nullptr;
}

static struct error *set_rate(const struct sampling *sampling, struct perf_event_attr *attr)
{
	bool counts_each = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (!attr->sample_period && counts_each && !sampling->period && !sampling->frequency) {
		attr->sample_period = 1;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	} else if (!attr->sample_period) {
		attr->freq = !sampling->period;
		attr->sample_period = sampling->period ?: sampling->frequency ?: DEFAULT_FREQUENCY;
	}
	if (!attr->freq)
		return nullptr;
	/* With a fixed period, this field would make the kernel sample every software event. */
	attr->sample_type |= PERF_SAMPLE_PERIOD;

	uint64_t most = max_frequency();

	if (attr->sample_freq <= most)
		return nullptr;
	if (sampling->strict_frequency)
		return error_new("kernel.perf_event_max_sample_rate allows only %" PRIu64
				 " Hz; lower -F, or raise that sysctl",
				 most);
	log_warning("sampling at %" PRIu64 " Hz, the limit in kernel.perf_event_max_sample_rate",
		    most);
	attr->sample_freq = most;
	return nullptr;
}

/* To unwind, the kernel's own walk is taken too: it leads past the dump where frames are linked. */
static void set_dump(const struct sampling *sampling, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = USER_REGISTERS;
	attr->sample_stack_user = sampling->stack_size ?: DEFAULT_STACK_SIZE;
	attr->exclude_callchain_user = sampling->call_graph == CALL_GRAPH_DWARF;
	event->dump_may_shrink = !sampling->stack_size;
	event->dump_fate = sampling->call_graph == CALL_GRAPH_UNWIND ? DUMP_UNWOUND
			   : sampling->full_dumps		     ? DUMP_KEPT
								     : DUMP_PRUNED;
}

static void set_call_graph(const struct sampling *sampling, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = attr->sample_max_stack ?: sampling->max_stack;
	attr->exclude_callchain_kernel = sampling->user_callchains;
	attr->exclude_callchain_user = sampling->kernel_callchains;
	if (sampling->call_graph == CALL_GRAPH_DWARF ||
	    (sampling->call_graph == CALL_GRAPH_UNWIND && !sampling->kernel_callchains)) {
		set_dump(sampling, event);
	} else if (sampling->call_graph == CALL_GRAPH_LBR) {
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_HW_INDEX;
	}
#ifdef LINK_REGISTER
	/* A leaf function has no frame, and readers find its caller here. */
	if (sampling->call_graph == CALL_GRAPH_FP) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = LINK_REGISTER;
	}
#endif
}

static void set_fields(const struct sampling *sampling, struct event *event)
{
	const uint64_t after_dump = PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR |
				    PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
				    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	struct perf_event_attr *attr = &event->attr;

	attr->sample_type |= sampling->fields |
			     (sampling->user_registers ? PERF_SAMPLE_REGS_USER : 0) |
			     (sampling->interrupted_registers ? PERF_SAMPLE_REGS_INTR : 0) |
			     (event->tracepoint ? PERF_SAMPLE_RAW | PERF_SAMPLE_CPU : 0);
	attr->sample_regs_user |= event->shown_registers = sampling->user_registers;
	attr->sample_regs_intr = sampling->interrupted_registers;
	/* The kernel shortens a dump to fit its record, but leaves no room for what follows it. */
	if (attr->sample_type & after_dump &&
	    attr->sample_stack_user > DEFAULT_STACK_SIZE - 2 * KIB) {
		attr->sample_stack_user = DEFAULT_STACK_SIZE - 2 * KIB;
		event->dump_may_shrink = false;
	}
}

static void set_contents(const struct sampling *sampling, bool one_of_several, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	attr->size = sizeof(*attr);
	attr->sample_id_all = true;
	attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    (one_of_several ? PERF_SAMPLE_IDENTIFIER : 0) |
			    (sampling->sample_cpu ? PERF_SAMPLE_CPU : 0);
	attr->branch_sample_type = sampling->branch_filter;
	if (sampling->call_graph != CALL_GRAPH_NONE)
		set_call_graph(sampling, event);
	set_fields(sampling, event);
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	if (sampling->all_user || sampling->all_kernel) {
		attr->exclude_user = sampling->all_kernel;
		attr->exclude_kernel = sampling->all_user;
		event->user_only_if_denied = false;
	}
}

static struct error *complete_event(struct sampling sampling, bool one_of_several,
				    struct event *event)
{
	if (event->call_graph)
		TRY(error_prefix(sampling_parse_call_graph(&sampling, event->call_graph), "%s",
				 event->name));
	/* As in perf, a depth asks for a stack. */
	else if (event->attr.sample_max_stack)
		sampling.call_graph = sampling.call_graph ?: CALL_GRAPH_FP;
	if (sampling.call_graph == CALL_GRAPH_LBR && sampling.branch_filter)
		return error_new(
			"--call-graph lbr needs the branch stack for itself; drop -b and -j");
	set_contents(&sampling, one_of_several, event);
	return set_rate(&sampling, &event->attr);
}

/* Only the leader samples, and each sample has every member's count. Readers want one format. */
static void read_group(struct event_list *list, size_t leader)
{
	list->events[leader].attr.sample_type |= PERF_SAMPLE_READ;
	for (size_t i = 0; i < list->count; i++) {
		struct perf_event_attr *attr = &list->events[i].attr;

		attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_GROUP;
		if (list->events[i].leader == leader && i != leader) {
			attr->sample_type |= PERF_SAMPLE_READ;
			attr->sample_period = attr->freq = 0;
		}
	}
}

static void add_wait_event(const struct sampling *sampling, struct event_list *list)
{
	const struct sampling own = { .call_graph = CALL_GRAPH_UNWIND,
				      .stack_size = sampling->stack_size };
	struct event *event = APPEND(list->events, list->count);

	*event = (struct event){ .name = must(strdup(OFF_CPU_EVENT)),
				 .leader = list->count - 1,
				 .times_waits = true };
	set_contents(&own, true, event);
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	event->attr.sample_period = 1;
	event->attr.sample_type ^= PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN;
}

void sampling_time_waits_by_switches(struct event_list *list)
{
	const uint32_t dump_size = 16 * KIB;
	struct event *event = &list->events[list->count - 1];

	event->attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	event->attr.sample_type =
		(event->attr.sample_type & ~PERF_SAMPLE_RAW) | PERF_SAMPLE_CALLCHAIN;
	event->user_only_if_denied = true;
	if (TAKE(event->dump_may_shrink, false))
		event->attr.sample_stack_user = dump_size;
	list->events->attr.context_switch = true;
}

struct error *sampling_apply(const struct sampling *sampling, struct event_list *list)
{
	if (sampling->frequency && sampling->period)
		return error_new("-F and -c both set the rate; give one of them");
	if (sampling->all_user && sampling->all_kernel)
		return error_new("--all-user and --all-kernel leave nothing; give one of them");
	for (size_t i = 0; i < list->count; i++)
		TRY(complete_event(*sampling, list->count > 1 || sampling->off_cpu,
				   &list->events[i]));
	for (size_t i = 0; i < list->count; i++) {
		if (list->events[i].leader == i && list->events[i].reads_group)
			read_group(list, i);
	}
	if (sampling->off_cpu)
		add_wait_event(sampling, list);
	list->events[0].attr.ksymbol = !list->events[0].attr.exclude_kernel;
	list->events[0].attr.context_switch = sampling->switch_events;
	return nullptr;
}
