/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fixed layouts and numbers of perf.data, beyond those in <linux/perf_event.h>. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "build_id.h"

#define PERFDATA_MAGIC 0x32454c4946524550ULL /* "PERFILE2" */

#define FIRST_FORMAT_MAGIC 0x454c494646524550ULL /* "PERFFILE" */

/* perf 6.1 refuses a larger attr, and no event here needs the later fields. */
#define PERFDATA_ATTR_SIZE 128

#define RECORD_MAX_SIZE UINT16_MAX
#define RECORD_MAX_PATH 4095 /* readers copy a path into PATH_MAX bytes */
#define FEATURE_STRING_ALIGN 64

/* Records that a recorder adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_ALIGNED = 83,
};

enum feature_id {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEM = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_BRANCH_STACK = 15,
	FEATURE_GROUP_DESC = 17,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_CLOCKID = 23,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_END =
		32, /* older perfs demand this number, and newer ones take any that is empty */
	FEATURE_BITS = 256,
};

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct pipe_header {
	uint64_t magic;
	uint64_t size;
};

/* One file_section for each feature bit follows the data directly. */
struct file_header {
	uint64_t magic;
	uint64_t size;
	uint64_t attr_size; /* of an attr and the file_section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	uint64_t features[FEATURE_BITS / 64];
};

#define BUILD_ID_ENTRY_HAS_SIZE 0x8000 /* in header.misc; without it the size is 20 */

struct build_id_entry {
	struct perf_event_header header;
	int32_t pid;
	uint8_t id[BUILD_ID_MAX];
	uint8_t id_size;
	uint8_t reserved[3];
	char path[];
};

struct compression_feature {
	uint32_t version, type, level, ratio;
	uint32_t mmap_len; /* the most that one record decompresses to */
};
