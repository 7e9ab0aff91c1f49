/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The messages between the resolver, in the recorder, and its agent, which touches the files. */
#pragma once

#include <limits.h>

#include "base/task_event.h"

/* What is known of a mapped file. The first four have an id. */
enum outcome {
	OUTCOME_ID_FROM_BPF,
	OUTCOME_ID_FROM_LOADER,
	OUTCOME_ID_FROM_MOVED_TEXT,
	OUTCOME_ID_FROM_SYSTEM, /* the kernel, a module or the vdso */
	OUTCOME_NO_NOTE,
	OUTCOME_MALFORMED,
	OUTCOME_GONE,
	OUTCOME_CHANGED,
	OUTCOME_DENIED,
	OUTCOME_NO_ANSWER,
	OUTCOME_NOT_ELF,
	OUTCOME_PENDING,
};

enum operation {
	OP_OPEN,    /* find the file; answer unless the id is known; with `hold`, keep it at hand */
	OP_KEEP,    /* put it into the stores */
	OP_RELEASE, /* it will not be needed */
	OP_COMPARE, /* is this memory a copy of its text? */
};

enum subject {
	SUBJECT_FILE,
	SUBJECT_KERNEL,
	SUBJECT_VDSO,
	SUBJECT_JIT_MAP, /* of `pid` */
};

struct range {
	uint64_t start, end, offset;
};

struct request {
	uint64_t token;
	enum operation operation;
	enum subject subject;
	uint32_t pid, tid;
	uint64_t time; /* when it was mapped, in nanoseconds since 1970 */
	struct range mapped;
	struct range memory; /* for OP_COMPARE */
	struct file_key file;
	struct build_id id;
	bool executable, shared, hold;
	char path[]; /* ends the message */
};

struct store_totals {
	uint64_t files, bytes; /* added */
	uint64_t over_limit, unreadable, unwritten;
	int write_failure; /* the first errno value */
};

enum store_role {
	STORE_CACHE,
	STORE_BUNDLE,
	STORE_ROLES
};

/* The agent's last word. */
struct agent_report {
	struct store_totals stores[STORE_ROLES];
	uint64_t peak_memory;
	bool finished; /* no file system left it waiting */
};

struct reply {
	uint64_t token;
	enum outcome outcome;
	struct build_id id;
	uint64_t base;		    /* where the ELF file starts, inside the mapped one */
	bool path_misleads;	    /* the path is another file, or none, for the recorder */
	struct range matched;	    /* for OP_COMPARE; empty if there is no match */
	struct agent_report report; /* in the last reply, whose token is 0 */
	char copy_path[];	    /* where a file with no id will be stored, or "" */
};

#define MESSAGE_MAX (sizeof(struct request) + sizeof(struct reply) + 2 * PATH_MAX)

/* How long a file system may be silent before bidrec goes on without it. */
#define ANSWER_TIMEOUT (2 * SECOND)
