/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Build-ids in user space. */
#pragma once

#include "base/text.h"
#include "build_id.h"

struct build_id id_from_bytes(const void *bytes, size_t size);
bool id_equal(const struct build_id *a, const struct build_id *b);
/* For qsort() and tsearch(). */
int id_compare(const void *a, const void *b);
struct short_text id_text(const struct build_id *id);

/* The id among a run of ELF notes, as the kernel shows them in sysfs. Its size is 0 if none. */
struct build_id id_from_notes(const void *notes, size_t size);

/* "PATH (build TAG)": the name of a binary that shares its path with another. Newly allocated. */
char *build_alias(const char *path, const char *tag);

/* The path that stands for a file of names of generated code. Newly allocated. */
char *jit_image_path(uint32_t pid, const struct build_id *id);

/* An identity for a binary whose own id is missing, or is not enough. It can be told from an id. */
struct build_id id_derive(const void *evidence, size_t size);
bool id_is_derived(const struct build_id *id);
