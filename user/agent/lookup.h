/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The questions to the agent about one binary: what its id is, and whether it is stored. */
#pragma once

#include "agent/client.h"
#include "agent/omissions.h"
#include "base/intern.h"

/* A file that side-band records name again and again. */
struct popular {
	uint64_t hash, findings;
	struct build_id kept; /* the id under which it was last stored */
};

/* What all lookups share. Set the first three members; the rest starts zeroed. */
struct lookups {
	struct agent_settings settings;
	struct client *client;
	bool whole_machine;
	struct lookup *unconfirmed, *delayed;
	uint64_t last_token, conclusions;
	struct popular popular[251]; /* each in the slot of its hash */
	struct omissions omissions[STORE_ROLES];
	struct interner stripped; /* the paths of the first few */
};

struct lookup {
	struct call call;
	struct binary binary;
	UT_hash_handle hh;
	struct lookup *next; /* among those that are unconfirmed or delayed */
	struct lookups *all;
	struct request *request;
	uint64_t first_mapped, created, asked, answered, last_used;
	uint64_t file_hash; /* 0 if the source knew its version */
	enum outcome unconfirmed_outcome;
	int omitted[STORE_ROLES]; /* why an id could not be derived */
	bool runs, not_elf, was_found, mapped_again, staged, wanted, kept;
	uint8_t key[];
};

/* A comparison of a process's memory with a binary's text. */
struct text_check {
	struct call call;
	bool pending;
	struct range matched;
};

/* A request for a binary's CFI. */
struct cfi_fetch {
	struct call call;
	bool pending;
	int fd; /* from cfi_extract(), for the owner to close; or -1 */
};

/* It has one reference, and room for a key. */
struct lookup *lookup_create(struct lookups *all, enum subject subject,
			     const struct task_event *event, bool runs, size_t key_size);

/* Asks for its id: now, or if it `delays`, once it can serve the mappings of a while. */
void lookup_start(struct lookup *lookup, bool delays);

/* Whether one lookup of a file whose version is unknown may serve several processes. */
bool lookups_are_shared(struct lookups *all, uint64_t file_hash);

/* See resolver_advance(). */
uint64_t lookups_advance(struct lookups *all, uint64_t drained);

/* Asks whether the memory that `event` maps holds the text of `binary`, last mapped as `loaded`. */
void binary_compare(struct binary *binary, const struct range *loaded,
		    const struct task_event *event, struct text_check *check);

/* Its key must be known. */
void binary_fetch_cfi(struct binary *binary, struct cfi_fetch *fetch);
