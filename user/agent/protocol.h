/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The messages between the resolver, in the recorder, and its agent, which touches the files. */
#pragma once

#include <limits.h>

#include "model/binary.h"
#include "model/task_event.h"
#include "store/entry.h"

enum operation {
	OP_IDENTIFY,   /* find the file, and say which id it is to be recorded under */
	OP_KEEP,       /* put it into the stores */
	OP_COMPARE,    /* is this memory a copy of its text? */
	OP_CFI,	       /* give a copy of its CFI */
	OP_NAME_JIT,   /* see struct jit_question, which comes in a file */
	OP_WATCH_JIT,  /* see jit_files_watch() */
	OP_FORGET_JIT, /* this one has no reply */
	OP_RELEASE,    /* it will not be needed; there is no reply */
};

enum subject {
	SUBJECT_FILE,
	SUBJECT_KERNEL,
	SUBJECT_VDSO,
	SUBJECT_OTHER_VDSO, /* of a 32-bit process */
};

struct request {
	uint64_t token; /* 0: the recorder has all that it needs, and the agent ends */
	enum operation operation;
	enum subject subject;
	uint32_t pid, tid;
	uint64_t time; /* when it was mapped, in nanoseconds since 1970 */
	struct range mapped;
	struct range memory; /* for OP_COMPARE */
	struct file_key file;
	struct file_sketch sketch;
	struct build_id own_id; /* the file's, if it is known */
	struct build_id id;	/* for OP_KEEP: the one that it is recorded under */
	uint64_t cfi_key;	/* for OP_CFI */
	uint64_t jit;		/* stands for one life of the process */
	int fd;			/* for OP_NAME_JIT */
	bool executable, shared;
	bool unwinds;	  /* its CFI may be needed */
	bool may_be_idle; /* and is not worth copying in advance */
	bool stage;	  /* keep a copy at hand until OP_KEEP or OP_RELEASE */
	bool unreachable; /* its file system does not answer */
	char path[];	  /* ends the message */
};

struct reply {
	uint64_t token;
	uint32_t queue; /* as request_queue() gives it */
	enum operation operation;
	enum outcome outcome;
	struct build_id own_id, id;
	struct file_sketch sketch;
	uint64_t base;	  /* where the ELF file starts, inside the mapped one */
	uint64_t cfi_key; /* see struct binary; 0 if none was asked for */
	int fd;		  /* that came with it, for the time of the call; or -1 */
	bool is_early;	  /* it has only that key, and the rest will take a while */
	bool was_found;
	bool is_stripped;	  /* for OP_KEEP */
	bool is_at_path;	  /* since long, and with numbers that mean no other file */
	bool path_misleads;	  /* the path is another file, or none, for the recorder */
	bool if_not_mapped_again; /* it has changed, but not its contents if it is still that
				     mapping */
	struct range matched;	  /* for OP_COMPARE; empty if there is no match */
	struct entry_omissions omitted[STORE_ROLES];
	char debug_path[]; /* of the debug file that was left out, or "" */
};

/* Requests are served file system by file system, so that a dead one holds up no other. */
static inline uint32_t request_queue(const struct request *request)
{
	const uint32_t for_jits = UINT32_MAX;

	if (request->jit)
		return for_jits;
	return request->unreachable ? 0 : request->file.device;
}

#define PROGRESS_COUNTERS 509

/* Memory that the recorder shares with each agent that it starts. */
struct agent_state {
	struct store_state stores[STORE_ROLES];
	atomic_ullong peak_memory;
	atomic_ullong progress[PROGRESS_COUNTERS]; /* by queue */
};

#define MESSAGE_MAX (sizeof(struct request) + sizeof(struct reply) + 2 * PATH_MAX)

/* How long a file system may be silent before bidrec goes on without it. */
#define ANSWER_TIMEOUT (2 * SECOND)
