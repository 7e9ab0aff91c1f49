// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "events/generic.h"

#include <string.h>

#include "base/util.h"

/* Each entry lists the spellings of the number that is its index. */
static const char *const software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
	[PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page-faults faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches cs",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations migrations",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "minor-faults",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "major-faults",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "alignment-faults",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "emulation-faults",
	[PERF_COUNT_SW_DUMMY] = "dummy",
	[PERF_COUNT_SW_BPF_OUTPUT] = "bpf-output",
	[PERF_COUNT_SW_CGROUP_SWITCHES] = "cgroup-switches",
	nullptr,
};

static const char *const hardware[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cpu-cycles cycles",
	[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
	[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
	[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branch-instructions branches",
	[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
	[PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend idle-cycles-frontend",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend idle-cycles-backend",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
	nullptr,
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache L1-data l1-d l1d",
	[PERF_COUNT_HW_CACHE_L1I] = "L1-icache L1-instruction l1-i l1i",
	[PERF_COUNT_HW_CACHE_LL] = "LLC L2",
	[PERF_COUNT_HW_CACHE_DTLB] = "dTLB d-tlb Data-TLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB i-tlb Instruction-TLB",
	[PERF_COUNT_HW_CACHE_BPU] = "branch bpu btb bpc",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
	nullptr,
};

static const char *const operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = "load loads read",
	[PERF_COUNT_HW_CACHE_OP_WRITE] = "store stores write",
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = "prefetch prefetches speculative-read speculative-load",
	nullptr,
};

static const char *const results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = "refs Reference ops access",
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = "misses miss",
	nullptr,
};

/* Steps over a spelling that starts `*text` and ends with it or at a dash. Returns its number. */
static int take_word(const char *const *table, const char **text)
{
	for (int number = 0; table[number]; number++) {
		for (const char *word = table[number]; *word; word += strspn(word, " ")) {
			size_t length = strcspn(word, " ");

			if (!strncasecmp(*text, word, length) && strchr("-", (*text)[length])) {
				*text += length + ((*text)[length] && (*text)[length + 1]);
				return number;
			}
			word += length;
		}
	}
	return -1;
}

static bool named_event(const char *const *table, uint32_t type, const char *name,
			struct perf_event_attr *attr)
{
	int number = take_word(table, &name);

	if (number < 0 || *name)
		return false;
	attr->type = type;
	attr->config = number;
	return true;
}

static bool cache_event(const char *name, struct perf_event_attr *attr)
{
	int cache = take_word(caches, &name);
	int operation = take_word(operations, &name);
	int result = take_word(results, &name);

	if (cache < 0 || *name)
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | MAX(operation, 0) << 8 | MAX(result, 0) << 16;
	return true;
}

static bool raw_event(const char *name, struct perf_event_attr *attr)
{
	if (*name != 'r' && *name != 'R')
		return false;

	const char *digits = name + (strncasecmp(name + 1, "0x", 2) ? 1 : 3);
	size_t count = strspn(digits, "0123456789abcdefABCDEF");

	if (!count || count > 16 || digits[count])
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = strtoull(digits, nullptr, 16);
	return true;
}

bool generic_event(const char *name, struct perf_event_attr *attr)
{
	return named_event(software, PERF_TYPE_SOFTWARE, name, attr) ||
	       named_event(hardware, PERF_TYPE_HARDWARE, name, attr) || cache_event(name, attr) ||
	       raw_event(name, attr);
}
