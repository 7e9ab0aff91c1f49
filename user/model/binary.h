/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One version of one file, as some mappings saw it. */
#pragma once

#include <stdatomic.h>

#include "model/task_event.h"

/* What is known of a mapped file. Those before OUTCOME_NO_NOTE have an id. */
enum outcome {
	OUTCOME_ID_FROM_BPF,
	OUTCOME_ID_FROM_LOADER,
	OUTCOME_ID_FROM_MOVED_TEXT,
	OUTCOME_ID_FROM_SYSTEM, /* the kernel, a module or the vdso */
	OUTCOME_ID_DERIVED,
	OUTCOME_NO_NOTE,
	OUTCOME_MALFORMED,
	OUTCOME_GONE,
	OUTCOME_CHANGED,
	OUTCOME_DENIED,
	OUTCOME_NO_ANSWER,
	OUTCOME_NOT_ELF,
	OUTCOME_PENDING,
};

struct range {
	uint64_t start, end, offset;
};

#define NO_CFI 1 /* as a key */

/* Whoever makes binaries does the work on their files. */
struct binary {
	size_t references;
	void (*destroy)(struct binary *binary);
	void (*keep)(struct binary *binary);

	enum outcome outcome;
	struct build_id id;
	struct file_key file;
	uint64_t base;	  /* to take from the offsets of its mappings */
	const char *path; /* as it was mapped */
	bool path_misleads;

	/* The same for binaries with the same CFI; 0 until it is known. Any thread may read it. */
	atomic_ullong cfi_key;
};

/* All of these take NULL too. */

static inline struct binary *binary_ref(struct binary *binary)
{
	if (binary)
		binary->references++;
	return binary;
}

static inline void binary_unref(struct binary *binary)
{
	if (binary && !--binary->references)
		binary->destroy(binary);
}

/* Says that a sample can need it. */
static inline void binary_keep(struct binary *binary)
{
	if (binary)
		binary->keep(binary);
}

static inline bool binary_is_elf(const struct binary *binary)
{
	return binary && binary->outcome <= OUTCOME_NO_NOTE;
}
